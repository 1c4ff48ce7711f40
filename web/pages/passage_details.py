"""What a page shows beside its passages. Each kind is read once, for all of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from assistant.documents.visibility import shown_chunks
from retrieval.models import Chunk
from tenancy.viewer import Viewer
from trust.links.ties import Linked, Side, Tie, linked_by, visible_ties
from trust.models import Correction, Signal
from web.dashboards.trust_history import dimensions_of


class PassageDetails:
    """For chunks that were already prepared for the viewer. Each mapping is by chunk id."""

    def __init__(self, viewer: Viewer, chunks: Iterable[Chunk]) -> None:
        self.viewer = viewer
        self._chunks = {chunk.pk: chunk for chunk in chunks}

    @cached_property
    def dimensions(self) -> dict[int, dict[str, Any]]:
        return dimensions_of(self.viewer.site_id, self._chunks.values())

    @cached_property
    def own_signals(self) -> set[tuple[int, str]]:
        """The chunk id and the kind of each signal that the viewer gave."""
        signals = Signal.objects.of_tenant(self.viewer.site_id).filter(user=self.viewer.user_id)
        return set(signals.filter(chunk__in=self._chunks).values_list("chunk", "kind"))

    @cached_property
    def corrections(self) -> dict[int, list[Correction]]:
        readable = Correction.objects.for_viewer(self.viewer).filter(original__in=self._chunks)
        found = defaultdict(list)
        for correction in readable.defer("text"):
            found[correction.original_id].append(correction)
        return found

    @cached_property
    def origins(self) -> dict[int | None, Correction]:
        """The correction that made a chunk, for those that a person wrote."""
        made = Correction.objects.of_tenant(self.viewer.site_id).filter(corrected__in=self._chunks)
        return {correction.corrected_id: correction for correction in made.defer("text")}

    def linked(self, chunk: Chunk, sentences: set[int] | None = None) -> Linked:
        """What agrees and disagrees with the chunk or these sentences: masked, the most trusted first."""
        linked = linked_by(self._ties[chunk.pk], sentences)
        return Linked(self._shown(linked.agreeing), self._shown(linked.disagreeing))

    def _shown(self, sides: Sequence[Side]) -> list[Side]:
        shown = [Side(chunk, side.number) for side in sides if (chunk := self._others.get(side.chunk.pk))]
        return sorted(shown, key=lambda side: (-side.chunk.trust_score, side.chunk.pk))

    @cached_property
    def _ties(self) -> dict[int, list[Tie]]:
        return visible_ties(self.viewer, self._chunks.keys())

    @cached_property
    def _others(self) -> dict[int, Chunk]:
        ties = (tie for each in self._ties.values() for tie in each)
        ids = {tie.theirs.chunk.pk for tie in ties if tie.corroborates or tie.is_open_conflict}
        return {chunk.pk: chunk for chunk in shown_chunks(self.viewer, pk__in=ids)[:]}
