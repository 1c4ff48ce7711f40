"""The sample documents, and questions to ask of them."""

from dataclasses import dataclass

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _


@dataclass(frozen=True)
class Sample:
    file: str
    source_type: str
    channel: str
    author: str
    age_days: int
    topic: str = "process"
    title: str = ""  # for a file with no heading
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Question:
    text: str
    language: str
    source: str = ""  # the file that answers it; empty if the question should be declined
    fact: str = ""
    shows: Promise | None = None  # what to look for in its answer


DOCUMENTS = (
    Sample("ferias.md", "official", "intranet", "Gente e Cultura", 12),
    Sample("reembolso.md", "official", "intranet", "Financeiro", 40),
    Sample("torra.md", "official", "shared_drive", "Iara Monteiro", 75),
    Sample("precos-atacado.md", "memo", "shared_drive", "Comercial", 9, "financial"),
    Sample("bonus-diretoria.md", "memo", "shared_drive", "Conselho", 20, "financial", groups=("diretoria",)),
    Sample("nova-loja.txt", "executive_email", "email", "Helena Prado", 6, title="Nova loja em Curitiba"),
    Sample("conversa-moedor.txt", "chat", "", "Caio Nunes", 420, "product", "Conversa da manutenção"),
    Sample("remote-work.md", "official", "intranet", "People and Culture", 18),
    Sample("home-office-pilot.md", "memo", "shared_drive", "Davi Prado", 900),
    Sample("aviso-ferias.txt", "colleague_email", "email", "Rute Sampaio", 4, title="Férias de fim de ano"),
    Sample("first-week.md", "memo", "intranet", "Marina Duarte", 8),
    Sample("subscriptions.md", "official", "intranet", "Customer Care", 30, "product"),
    Sample(
        "export-samples.txt", "colleague_email", "email", "Tom Okafor", 150, title="Samples for importers"
    ),
    Sample("our-story.md", "memo", "intranet", "Helena Prado", 500, "history"),
    Sample("machine-warranty.md", "external", "website", "Vaporetta Machines", 260, "product"),
)

QUESTIONS = (
    Question(
        "How many days a week can office staff work from home?",
        "en",
        "remote-work.md",
        "three days",
        _("Two documents disagree"),
    ),
    Question(
        "Com quanta antecedência devo pedir férias?", "pt", "ferias.md", "45 dias", _("Three sources agree")
    ),
    Question(
        "A cada quantos quilos as mós do moedor são trocadas?",
        "pt",
        "conversa-moedor.txt",
        "800 kg",
        _("Only an old chat says so"),
    ),
    Question("What is the daily meal limit on business trips?", "en", "reembolso.md", "R$ 140"),
    Question("Qual é o preço por quilo do café Serra Alta no atacado?", "pt", "precos-atacado.md", "R$ 96"),
    Question("A empresa oferece plano odontológico?", "pt", shows=_("No document answers this one")),
)
