"""Telling a chunk's topic from its words, where its document declares none."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from retrieval.models import Chunk
from retrieval.text.words import words
from trust.policy import DEFAULT_TOPIC

# An amount alone is no cue: a travel policy has many, and they don't go stale in a month.
_CUES = {
    "financial": """revenue profit profitability loss margin ebitda budget forecast earnings cash
        debt dividend turnover quarter quarterly fiscal financial capex opex investor valuation
        liquidity liabilities income receita faturamento faturou lucro lucratividade prejuizo margem
        orcamento orcamentario projecao caixa divida endividamento dividendo trimestre trimestral
        financeiro financeira balanco balancete investidor inadimplencia liquidez rentabilidade""",
    "product": """product feature release roadmap launch launched version specification catalog
        catalogue price pricing sku firmware beta changelog compatible warranty subscription battery
        model produto funcionalidade lancamento lancado lancada versao especificacao especificacoes
        catalogo preco compativel garantia assinatura bateria modelo embalagem""",
    "process": """policy procedure process must shall request approval approve step rule guideline
        employee reimbursement required submit checklist vacation handbook politica procedimento
        processo deve devem solicitar solicitacao aprovacao etapa passo regra norma diretriz
        colaborador colaboradores funcionario reembolso obrigatorio ferias regulamento""",
    "history": """history founded founder founding origin anniversary decade century milestone
        timeline heritage originally began story historia fundada fundado fundou fundaram fundador
        fundadora fundadores fundacao origem aniversario decada seculo trajetoria originalmente
        comecou nasceu""",
}
_TOPIC_OF = {cue: topic for topic, cues in _CUES.items() for cue in cues.split()}
_LEAST_CUES = 2


def infer_topic(context: str, text: str) -> str:
    """The topic with the most distinct cues, if one leads. Those of title and headings count double."""
    votes: Counter[str] = Counter()
    for part, weight in ((context, 2), (text, 1)):
        cues = {word if word in _TOPIC_OF else word.removesuffix("s") for word in words(part)}
        for cue in cues & _TOPIC_OF.keys():
            votes[_TOPIC_OF[cue]] += weight
    (topic, most), (_, next_most) = [*votes.most_common(2), ("", 0), ("", 0)][:2]
    return topic if most >= _LEAST_CUES and most > next_most else ""


def topic_of(chunk: Chunk) -> str:
    return chunk.document.topic or infer_topic(chunk.context, chunk.text) or DEFAULT_TOPIC


def topic_facts(chunks: Sequence[Chunk]) -> dict[int, dict[str, Any]]:
    return {chunk.pk: {"topic": topic_of(chunk), "own_topic": bool(chunk.document.topic)} for chunk in chunks}
