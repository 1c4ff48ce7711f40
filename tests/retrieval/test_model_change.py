from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection, transaction

import inference
from assistant.documents import integrity, versions
from retrieval import model_change, spaces
from retrieval.models import Embedding, VectorSpace
from retrieval.search import semantic
from retrieval.search.hybrid import Filters, find_candidates
from retrieval.search.query import parse_query
from retrieval.spaces import active_space

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

OTHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NARROW = "narrow"
WARRANTY = "A garantia do compressor é de 12 meses."
CANTEEN = "The canteen opens at noon. It closes at two."


@pytest.fixture(autouse=True)
def _a_model_of_another_dimension(monkeypatch):
    """The real default model, cut to 128 dimensions."""
    whole = inference.embed

    def embed(texts, model=None):
        if model != NARROW:
            return whole(texts, model)
        vectors = whole(texts)[:, :128]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    monkeypatch.setattr(inference, "embed", embed)


def reembed(*arguments):
    printed = StringIO()
    call_command("reembed", "--grace", "0", *arguments, stdout=printed, stderr=StringIO())
    return printed.getvalue()


def best(person, query):
    query = parse_query(query) if isinstance(query, str) else query
    return find_candidates(person.viewer, query, 1, Filters()).hits[0].chunk.text


def indexes():
    with connection.cursor() as cursor:
        return set(connection.introspection.get_constraints(cursor, "retrieval_embedding"))


def after_first_call(monkeypatch, module, name, event):
    original = getattr(module, name)

    def once(*arguments):
        monkeypatch.setattr(module, name, original)
        result = original(*arguments)
        event()
        return result

    monkeypatch.setattr(module, name, once)


@pytest.mark.parametrize("model", [OTHER, NARROW])
def test_every_site_moves_to_the_configured_model(owner, outsider, settings, monkeypatch, model):
    owner.add(WARRANTY), owner.add(CANTEEN), outsider.add(CANTEEN)
    old, vectors = spaces.active_space(), Embedding.unscoped.count()
    settings.LASTRO_EMBEDDING_MODEL = model
    assert f"Search uses {old.model}" in spaces.notices()[0]

    assert reembed() == f"Search uses {model}.\n"

    new = VectorSpace.objects.get()
    assert (new.model, new.active, Embedding.unscoped.count()) == (model, True, vectors)
    assert indexes() & {spaces.index_name(old), spaces.index_name(new)} == {spaces.index_name(new)}
    assert integrity.problems() == spaces.notices() == []
    assert best(owner, "How long is the warranty?") == WARRANTY
    monkeypatch.setattr(semantic, "EXACT_SCAN_BELOW", 1)
    assert best(owner, "Quando abre o refeitório?") == CANTEEN


def test_an_interrupted_run_leaves_search_working_and_resumes(owner, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    owner.add(WARRANTY), owner.add(CANTEEN)
    old = spaces.active_space()
    monkeypatch.setattr(model_change, "_EMBEDDED_AT_ONCE", 1)
    after_first_call(monkeypatch, model_change, "_add_vectors", interrupt)
    with pytest.raises(KeyboardInterrupt):
        reembed("--model", NARROW)
    assert (spaces.active_space(), best(owner, "garantia")) == (old, WARRANTY)
    assert "has not finished" in spaces.notices()[0]

    steps = []
    model_change.move_to(spaces.ensure_space(NARROW), lambda *step: steps.append(step))
    assert (steps, spaces.active_model()) == ([(0, 1), (1, 1)], NARROW)


def test_documents_come_and_go_while_it_runs(owner, monkeypatch):
    deleted = owner.add("The gate opens at six.")
    owner.add("A garantia é de 6 meses.", external_id="w")

    def meanwhile():
        owner.api.delete(f"/api/v1/documents/{deleted.pk}")
        owner.add(WARRANTY, external_id="w"), owner.add(CANTEEN)

    after_first_call(monkeypatch, model_change, "embed_chunks", meanwhile)
    assert "Set LASTRO_EMBEDDING_MODEL" in reembed("--model", NARROW)
    assert (best(owner, "garantia"), best(owner, "canteen"), integrity.problems()) == (WARRANTY, CANTEEN, [])


@pytest.mark.parametrize("step", ["embed_chunks", "_store"])
def test_a_document_in_mid_ingestion_gets_the_new_vectors(owner, monkeypatch, step):
    """The switch and the drop come before its chunks are stored, or between that and their publishing."""

    after_first_call(monkeypatch, versions, step, lambda: reembed("--model", NARROW))
    document = owner.add(WARRANTY, title="Compressor KX")

    assert (document.status, VectorSpace.objects.get().model, integrity.problems()) == ("ready", NARROW, [])
    (own,) = inference.embed([WARRANTY], NARROW)
    [cosines] = semantic.cosines(owner.site.pk, [document.chunks.get().pk], active_space(), own).values()
    assert cosines[1] == pytest.approx(1, abs=0.005) and 0.8 < cosines[0] < 0.95


def test_the_switch_waits_for_a_document_that_is_being_published(owner):
    def switch():
        try:
            connection.cursor().execute("SET lock_timeout = '50ms'")
            model_change.move_to(new)
        finally:
            connection.close()

    document = owner.add(WARRANTY)
    new = spaces.ensure_space(NARROW)
    with ThreadPoolExecutor() as elsewhere:
        with transaction.atomic():
            model_change.complete_vectors(document.chunks.all())
            with pytest.raises(OperationalError, match="lock timeout"):
                elsewhere.submit(switch).result()
        elsewhere.submit(switch).result()
    assert spaces.active_space() == new


def test_a_search_that_began_before_the_switch_finds_its_vectors(owner, monkeypatch):
    owner.add(WARRANTY)
    begun, found = parse_query("garantia"), []
    searcher = connection.copy()
    searcher.ensure_connection()
    monkeypatch.setattr(
        "time.sleep", lambda seconds: found.append((spaces.active_model(), best(owner, begun)))
    )
    reembed("--model", NARROW)
    searcher.close()
    assert found == [(NARROW, WARRANTY)]


def test_a_model_that_cannot_be_loaded_changes_nothing(owner, tmp_path):
    owner.add(WARRANTY)
    with pytest.raises(CommandError, match="Search still uses"):
        reembed("--model", str(tmp_path))
    assert (VectorSpace.objects.count(), best(owner, "garantia")) == (1, WARRANTY)
