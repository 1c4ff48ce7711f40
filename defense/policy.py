"""What an organization lets out of the personal data in a text."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db import models, transaction
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

import inference
from defense.findings import Finding
from defense.models import CompliancePolicy, LawfulBasis
from defense.personal import DataType, canonical, find_personal_data
from defense.personal.kinds import IDENTITY_AND_PAYMENT
from inference.language.calls import Rewrite
from retrieval import masks
from tenancy.audit import audit
from tenancy.viewer import Viewer


class Handling(models.TextChoices):
    SHOW = "show", _("show")
    MASK = "mask", _("mask")
    BLOCK = "block", _("block")


DEFAULT_HANDLING = {
    kind.value: Handling.MASK if kind in IDENTITY_AND_PAYMENT else Handling.SHOW for kind in DataType
}
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")  # never masked: it could pass for a CNPJ
_STAND_IN = re.compile(r"\{[A-Z_]+ \d+\}")


@dataclass(frozen=True)
class Restricted:
    finding: Finding
    handling: Handling  # MASK or BLOCK


@dataclass(frozen=True)
class Rules:
    """An organization's policy as it holds for one reader. Make one per request: it remembers the bases."""

    organization_id: int
    regulations: tuple[str, ...]
    handling: Mapping[str, Handling]
    groups: Collection[str] | None  # the reader's; None for an outside service, for which nothing is lifted

    def restricted(self, text: str) -> list[Restricted]:
        """The personal data in the text that this reader may not be shown."""
        kinds = [kind for kind, handling in self.handling.items() if handling != Handling.SHOW]
        return [
            Restricted(finding, self.handling[finding.kind])
            for finding in find_personal_data(text, kinds)
            if not self._is_lifted(finding.kind, text[finding.start : finding.end])
        ]

    def restricts(self, kind: str) -> bool:
        """Whether this reader may not be shown every value of this kind."""
        return self.handling[kind] != Handling.SHOW and (kind, "") not in self._lifted

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [(each.finding.start, each.finding.end) for each in self.restricted(text)]

    def mask(self, text: str) -> str:
        """Masks the restricted data. The length is unchanged, so offsets stay valid."""
        return masks.mask(text, [self.spans])

    def unmask(self, typed: str, stored: str) -> str:
        """Puts the stored values back in an edited copy, unless it can't be told which mask is which."""
        values = [stored[start:end] for start, end in self.spans(stored) if stored[start:end] not in typed]
        typed_masks = re.findall(f"{masks.MASK}+", typed)
        if list(map(len, typed_masks)) != list(map(len, values)):
            return typed
        return re.sub(f"{masks.MASK}+", lambda _: values.pop(0), typed)

    def mask_within(self, data: Any) -> Any:
        """Masks every string in what is about to become JSON."""
        if isinstance(data, dict):
            return {name: self.mask_within(each) for name, each in data.items()}
        if isinstance(data, list | tuple):
            return [self.mask_within(each) for each in data]
        return self.mask(data) if isinstance(data, str) and not _UUID.fullmatch(data) else data

    def for_outside(self) -> "Rules":
        return replace(self, groups=None)

    def _is_lifted(self, kind: str, value: str) -> bool:
        return bool(self._lifted) and not self._lifted.isdisjoint(
            [(kind, ""), (kind, digest_of(kind, value))]
        )

    @cached_property
    def _lifted(self) -> set[tuple[str, str]]:
        if self.groups is None:
            return set()
        bases = LawfulBasis.objects.of_tenant(self.organization_id).filter(LawfulBasis.in_force())
        return set(bases.filter(group__in=["", *self.groups]).values_list("data_type", "digest"))


def rules_for(viewer: Viewer) -> Rules:
    return replace(rules_for_anyone(viewer.organization_id), groups=viewer.groups)


def rules_for_anyone(organization_id: int) -> Rules:
    """Returns the organization's rules with no lawful basis applied."""
    policy = policy_of(organization_id)
    handling = DEFAULT_HANDLING | {kind: Handling(each) for kind, each in policy.handling.items()}
    return Rules(organization_id, tuple(policy.regulations), handling, None)


def policy_of(organization_id: int) -> CompliancePolicy:
    stored = CompliancePolicy.objects.of_tenant(organization_id).first()
    return stored or CompliancePolicy(organization_id=organization_id)


@transaction.atomic
def set_policy(actor: Viewer, **fields: Any) -> None:
    policy, _created = CompliancePolicy.objects.for_viewer(actor).update_or_create(
        organization_id=actor.organization_id, defaults=fields
    )
    audit(actor, "compliance_policy_changed", policy, **fields)


def digest_of(kind: str, value: str) -> str:
    """Returns a keyed hash, since a plain hash of an eleven-digit number is reversed in minutes."""
    return salted_hmac("lawful basis", f"{kind}:{canonical(kind, value)}", algorithm="sha256").hexdigest()


@contextmanager
def hidden_from_models(rules: Rules) -> Iterator[None]:
    """Applies an organization's own policy to what is sent to language models, in place of the strictest."""
    with inference.masking(*_stand_ins(rules)):
        yield


def strictest_mask() -> tuple[Rewrite, Rewrite]:
    """Hides every kind of personal data. `inference.complete` uses it where no policy was given."""
    return _stand_ins(Rules(0, (), dict.fromkeys(DataType.values, Handling.MASK), groups=None))


def _stand_ins(rules: Rules) -> tuple[Rewrite, Rewrite]:
    """Returns (hide, restore): stand-ins replace values, and only those the reader may see come back."""
    outside = rules.for_outside()
    stand_ins: dict[tuple[str, str], str] = {}
    values: dict[str, str] = {}

    def hide(text: str) -> str:
        pieces, position = [], 0
        for finding in (each.finding for each in outside.restricted(text)):
            kind, value = finding.kind, " ".join(text[finding.start : finding.end].split())
            name = stand_ins.setdefault((kind, canonical(kind, value)), f"{{{kind} {len(stand_ins) + 1}}}")
            values.setdefault(name, value if rules._is_lifted(kind, value) else masks.MASK * len(value))
            pieces += [text[position : finding.start], name]
            position = finding.end
        return "".join(pieces) + text[position:]

    def restore(text: str) -> str:
        return _STAND_IN.sub(lambda name: values.get(name[0], name[0]), text)

    return hide, restore
