"""Prints the words that are more often written in lower case than with a capital.

They come from the vocabulary of XLM-RoBERTa (Meta, MIT licence), as the default reranker's tokenizer has it:

    bin/python bin/common_words.py PATH/tokenizer.json > retrieval/text/common_words.txt
"""

import json
import re
import sys
import textwrap
from pathlib import Path

_WORD = re.compile(r"▁[a-záàâãéêíóôõúç]{3,}")  # a piece that starts a word, in English or Portuguese letters
# Frequent names that are also a word in one of its hundred languages.
_NAMES = """
    ada alan ali alma amin ana andre ari ava bela ben bia bob branca campos clara dan dias don drew eli ella
    esperança estrela gene gloria graça guy hope isa jane jim joy julio kai kent kim lana leite lena leo
    lia lima lina lisa luke luna luz mara marta melo mia mila mina mira mota ned pat paz pia ravi reis
    rico rosa rute sales sam sami sean sol sue tais tara teo tim tina tom val vera vitória wang will
    yara young
""".split()  # noqa: SIM905

if __name__ == "__main__":
    likelihoods = dict(json.loads(Path(sys.argv[1]).read_text("utf-8"))["model"]["vocab"])
    common = sorted(
        piece[1:]
        for piece, likelihood in likelihoods.items()
        if _WORD.fullmatch(piece)
        and piece[1:] not in _NAMES
        and likelihood > likelihoods.get(f"▁{piece[1:].title()}", -99)
    )
    print(textwrap.fill(" ".join(common), 110))
