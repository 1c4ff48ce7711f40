"""The same models, run as their own libraries run them by default. They load in this process."""

import importlib
from collections.abc import Sequence
from dataclasses import replace

from django.conf import settings

from evaluation.quality.baselines import hybrid_candidates
from inference.files import folder_of
from retrieval.search.query import Query
from retrieval.spaces import active_model
from tenancy.viewer import Viewer


class PlainModels:
    def __init__(self) -> None:
        # Imported late, or listing the commands would take the ten seconds that PyTorch needs to load.
        library = importlib.import_module("sentence_transformers")
        importlib.import_module("transformers").logging.disable_progress_bar()
        options = {"device": "cpu", "model_kwargs": {"dtype": "float32"}}
        self._embedder = library.SentenceTransformer(str(folder_of(active_model())), **options)
        self._reranker, self._entailer = (
            library.CrossEncoder(str(folder_of(name)), max_length=512, **options)
            for name in (settings.LASTRO_RERANKER_MODEL, settings.LASTRO_ENTAILMENT_MODEL)
        )

    def search(self, viewer: Viewer, query: Query) -> None:
        vector = self._embedder.encode(query.text, normalize_embeddings=True, show_progress_bar=False)
        chunks = hybrid_candidates(viewer, replace(query, vector=vector))
        self._reranker.predict([(query.text, chunk.text) for chunk in chunks], show_progress_bar=False)

    def entail(self, pairs: Sequence[tuple[str, ...]]) -> None:
        self._entailer.predict(list(pairs), show_progress_bar=False)
