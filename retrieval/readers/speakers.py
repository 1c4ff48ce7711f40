"""Telling a speaker's name from the other things that stand before a colon."""

import re

from retrieval.text.names import PARTICLE
from retrieval.text.words import words

_LABELLED = re.compile(r"(?P<label>[^\W\d][^:\n]{0,59}):\s+(?P<text>\S.*)")
_MOST_WORDS = 6
_FIELDS = frozenset(
    """q a p r question answer pergunta resposta duvida problem problema solution solucao cause causa
    name nome date data time hora horario duration duracao local location place subject assunto title titulo
    email e mail phone telefone address endereco cpf cnpj cargo role area setor department departamento status
    valor value price preco total prazo deadline responsavel owner item produto product descricao description
    tipo type codigo code id note nota obs observacao atencao attention importante important warning aviso
    exemplo example step passo etapa action acao decision decisao pauta agenda participantes participants
    attendees presentes resumo summary from to de para term termo definition definicao error erro info
    debug warn resultado result objetivo goal motivo reason risco risk artigo art capitulo secao
    section""".split()  # noqa: SIM905
)


def split_label(line: str) -> tuple[str, str]:
    """The label and what follows it; or no label and the line."""
    found = _LABELLED.fullmatch(line)
    return (found["label"].strip(), found["text"]) if found else ("", line)


def is_name(label: str) -> bool:
    parts = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", label).split()
    capitalized = all(not part[0].islower() or re.fullmatch(f"{PARTICLE}|e", part) for part in parts)
    if not parts or len(parts) > _MOST_WORDS or not capitalized or not parts[0][0].isupper():
        return False
    return (len(parts) > 1 and parts[0].endswith(".")) or not is_field(parts[0])


def is_field(label: str) -> bool:
    """Whether the label is that of a form or a log."""
    said = words(label)
    return bool(said) and set(said) <= _FIELDS
