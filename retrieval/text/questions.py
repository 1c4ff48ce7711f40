"""Question words in Portuguese and English."""

from retrieval.text.patterns import any_word

QUESTION_WORD = any_word(
    "what which who whom whose when where why how qual quais quem quando onde quant[oa]s? como o_que por_que"
)
