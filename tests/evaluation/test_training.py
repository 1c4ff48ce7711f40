"""The commands that make the reader and its coefficients."""

import json
import subprocess
from collections import Counter

import pytest
from django.core.management import CommandError, call_command
from safetensors.numpy import load_file, save_file

import inference
import inference.files
from evaluation.quality.answers import Graded
from evaluation.sets import read_corpus_set, read_rows, text_of
from evaluation.training import question_sets, trials
from inference.functions import CHECKER_WEIGHTS, QUESTION_WEIGHTS, READER_WEIGHTS
from verification.models import Answer, Citation

RULE = "Bicycles are serviced every six months."


@pytest.fixture
def sets(tmp_path, monkeypatch):
    """One publisher's clone and questions, joined by `reader_sets`."""
    clone, questions = tmp_path / "clones/acme/handbook", tmp_path / "questions"
    clone.mkdir(parents=True)
    questions.mkdir()
    (clone / "fleet.md").write_text(f"# Fleet\n\n{RULE} Helmets are lent.\n\n# Desks\n\nDesks are shared.")
    for arguments in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-ma"]):
        subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True)
    document = {"repository": "acme/handbook", "commit": "HEAD", "path": "fleet.md", "name": "fleet.md"}
    (questions / "sources.json").write_text(json.dumps({"acme": {"use": "train", "documents": [document]}}))
    rows = [
        {
            "question": "how often bike check",
            "form": "fact",
            "needs": [f"0:{question_sets.digest(RULE)}"],
            "also": [],
        },
        {"question": "is there a car", "form": "absent", "needs": [], "also": []},
        {"question": "since rewritten", "form": "fact", "needs": ["0:00000000"], "also": []},
    ]
    (questions / "acme.jsonl").write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.setattr(question_sets, "QUESTIONS", questions)
    call_command("reader_sets", tmp_path / "clones", tmp_path / "sets")
    return tmp_path / "sets"


def test_labels_find_their_sentences_again(sets, tmp_path):
    made = read_corpus_set(sets / "train/acme")
    assert [(row["kind"], row["needs"]) for row in made.questions] == [("answerable", [RULE]), ("absent", [])]
    assert RULE in text_of(made.corpus[0])
    with pytest.raises(CommandError, match="must be a clone of github.com/acme/handbook"):
        call_command("reader_sets", tmp_path / "elsewhere", sets)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "weights"), [("train_reader", READER_WEIGHTS), ("train_question_encoder", QUESTION_WEIGHTS)]
)
def test_training_changes_the_layers_and_gives_weights_like_the_shipped_ones(
    db, sets, tmp_path, command, weights
):
    call_command(command, sets / "train/acme", output=tmp_path / "weights")
    made, shipped = load_file(tmp_path / "weights"), load_file(weights)
    assert {name: each.shape for name, each in made.items()} == {n: each.shape for n, each in shipped.items()}
    assert all(each.any() for name, each in made.items() if name.endswith(".up"))


@pytest.mark.slow
def test_a_second_pass_goes_on_from_the_first(db, sets, tmp_path):
    call_command("train_reader", sets / "train/acme", output=tmp_path / "weights", start=READER_WEIGHTS)
    made, shipped = load_file(tmp_path / "weights"), load_file(READER_WEIGHTS)
    assert 0 < max(abs(made[name] - shipped[name]).max() for name in made) < 0.01


@pytest.mark.slow
def test_only_the_model_that_was_taught_embeds_questions_its_own_way(settings):
    def alike(model):
        return (
            inference.embed_questions(["kid is sick"], model)[0] @ inference.embed(["kid is sick"], model)[0]
        )

    assert 0.7 < alike(settings.LASTRO_EMBEDDING_MODEL) < 0.99
    assert alike("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2") == pytest.approx(1, abs=1e-3)


@pytest.mark.slow
def test_the_reader_refuses_another_base(settings, tmp_path):
    base = inference.files.folder_of(settings.LASTRO_READER_MODEL)
    for file in base.iterdir():
        if file.is_file() and file.name != "model.safetensors":
            (tmp_path / file.name).symlink_to(file)
    tensors = load_file(base / "model.safetensors")
    tensors["classifier.out_proj.bias"] = tensors["classifier.out_proj.bias"] + 1
    save_file(tensors, tmp_path / "model.safetensors", {"format": "pt"})
    settings.LASTRO_READER_MODEL = str(tmp_path)
    with pytest.raises(inference.InferenceError, match="fits no other"):
        inference.read([("When?", "", RULE)])


@pytest.mark.slow
def test_the_checker_learns_from_claims_joined_to_their_passage(sets, tmp_path, monkeypatch):
    claims = [["S", [0], "On 5 May 2025, bikes were due for a check."], ["C", [1], "Helmets are sold."]]
    sentences = [question_sets.digest(each) for each in (RULE, "Helmets are lent.")]
    row = {
        "document": 0,
        "frames": {"0": ["Fleet", "", "2025-05-05"]},
        "sentences": sentences,
        "claims": claims,
    }
    (folder := tmp_path / "claims").mkdir()
    (folder / "acme.jsonl").write_text(f"{json.dumps(row)}\n{json.dumps(row | {'sentences': ['0', '1']})}")
    monkeypatch.setattr(trials, "CLAIMS", folder)
    monkeypatch.setattr(trials, "_sources", question_sets.publishers)
    for public in ("_inferbr", "_tabfact"):
        monkeypatch.setattr(trials, public, lambda *_: [])
    shown = {(each.premise, each.label) for each in trials.all_trials(tmp_path / "clones", 0)}
    assert {
        (f"[Fleet | {day}] {RULE} Helmets are lent.", n) for day, n in (("5 May 2025", 0), ("2025-05-05", 2))
    } <= shown
    call_command("train_checker", tmp_path / "clones", output=tmp_path / "weights", start=CHECKER_WEIGHTS)
    made, shipped = load_file(tmp_path / "weights"), load_file(CHECKER_WEIGHTS)
    assert 0 < max(abs(made[name] - shipped[name]).max() for name in shipped) < 0.01


def test_every_real_passage_with_claims_is_of_a_publisher_that_allows_training():
    for file in trials.CLAIMS.glob("*.jsonl"):
        if any("document" in row for row in read_rows(file)):
            publisher = trials._sources()[file.stem]
            assert publisher.get("use", "train") == "train" and "NC" not in publisher["licence"]


def test_every_shipped_question_has_a_credited_source_and_no_document_is_on_both_sides():
    publishers, uses = question_sets.publishers(), {}
    assert {file.stem for file in question_sets.QUESTIONS.glob("*.jsonl")} == publishers.keys()
    for name, publisher in publishers.items():
        labels = [
            label for row in read_rows(question_sets.QUESTIONS / f"{name}.jsonl") for label in row["needs"]
        ]
        assert publisher["licence"] and {int(each.split(":")[0]) for each in labels} <= set(
            range(len(publisher["documents"]))
        )
        for document in publisher["documents"]:
            assert (
                uses.setdefault((document["repository"], document["path"]), publisher["use"])
                == publisher["use"]
            )
    assert Counter(each["use"] for each in publishers.values())["train"] >= 12


@pytest.mark.parametrize(
    ("status", "text", "nearest", "expected"),
    [
        ("answered", "Ten DAYS, [1] with pay.", "", (True, True, False)),
        ("answered", "Ten days.", "It is with pay.", (False, True, False)),
        ("answered", "Ten days, once five days.", "", (False, False, True)),
        ("answered", "Often days off.", "", (False, False, True)),
        ("abstained", "Not sure.", "Ten days with pay", (False, True, False)),
    ],
)
def test_complete_in_sight_and_misleading(status, text, nearest, expected):
    row = {"needs": ["ten days", "with pay"], "wrong": ["five days"]}
    graded = Graded(row, Answer(status=status, text=text), [], [Citation(quote=nearest)], 0)
    assert (graded.complete, graded.in_sight, graded.misleading) == expected
