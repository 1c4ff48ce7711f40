from assistant.models import OfficialAnswer
from tests.support.fixtures import run_pending

LEAVE = "How long is paternity leave?"
TWENTY_DAYS = "Fathers get 20 calendar days of paternity leave."


def keep(person, question=LEAVE, text=TWENTY_DAYS, **more):
    """Keeps an official answer through the API, and waits until it is served."""
    response = person.post("official-answers", question=question, text=text, **more)
    assert response.status_code == 201, response.content
    official = OfficialAnswer.unscoped.get(pk=response.json()["id"])
    run_pending(official.document)
    return official


def process_all():
    for official in OfficialAnswer.unscoped.all():
        run_pending(official.document)


def is_served(person, question=LEAVE, **options):
    return person.ask(question, **options)["official"] is not None
