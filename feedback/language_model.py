"""Which language model is in force: the one that the variables name, or the one connected in the admin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

import inference
from feedback.models import LanguageModel
from tenancy import credentials
from tenancy.models import AuditEntry, Site

_TYPICAL_TOKENS = (2000, 300)  # in and out, until the month has a mean of its own


@dataclass(frozen=True)
class Connection:
    server: inference.Server
    models: Sequence[str]
    judges: Sequence[str]
    prices: Mapping[str, tuple[Decimal, Decimal]]  # of a million tokens in and out

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.models, *self.judges]))

    @property
    def unpriced(self) -> list[str]:
        return [model for model in self.names if model not in self.prices]

    def cost_of(self, model: str, input_tokens: int, output_tokens: int) -> Decimal:
        """The cost of one call. A model with no price counts nothing, so no budget ever calls it."""
        per_input, per_output = self.prices.get(model, (0, 0))
        return Decimal(per_input * input_tokens + per_output * output_tokens) / 1_000_000

    def typical_cost(self, model: str) -> Decimal:
        return self.cost_of(model, *_TYPICAL_TOKENS)


def connection_in_force() -> Connection:
    """An address and its key always come from the same place, so neither server gets the other's key."""
    server = inference.Server(settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY)
    models, judges, prices = (
        settings.LASTRO_LLM_MODELS,
        settings.LASTRO_JUDGE_MODELS,
        settings.LASTRO_LLM_PRICES,
    )
    if not models and (stored := LanguageModel.objects.first()):
        if stored.input_price is not None and stored.output_price is not None:
            prices = {stored.name: (stored.input_price, stored.output_price)} | prices
        if variables_name_the_server():
            models = [stored.name]
        elif (key := key_of(stored)) is not None:
            server, models = inference.Server(stored.address, key), [stored.name]
    return Connection(server, models, judges, prices)


def variables_name_the_server() -> bool:
    """A key alone names none: many machines have OPENAI_API_KEY set for other programs."""
    return bool(settings.OPENAI_BASE_URL or settings.LASTRO_LLM_MODELS or settings.LASTRO_JUDGE_MODELS)


def key_of(stored: LanguageModel) -> str | None:
    """Returns None if it can no longer be decrypted."""
    return credentials.unseal(stored.sealed_key) if stored.sealed_key else ""


@transaction.atomic
def connect(user_id: int, given: LanguageModel, key: str | None) -> None:
    """Saves the connection. With None for `key`, the stored one stays. Raises ValidationError."""
    stored = LanguageModel.objects.select_for_update().first()
    if key is None and stored and stored.sealed_key:
        if stored.address != given.address:
            raise ValidationError({"key": _("Enter the key again, since it would go to another address.")})
        given.sealed_key = stored.sealed_key
    elif key:
        given.sealed_key = credentials.seal(key)
    given.pk = 1
    given.save()
    _audit(user_id, "language_model_connected", name=given.name)


@transaction.atomic
def disconnect(user_id: int) -> None:
    if LanguageModel.objects.all().delete()[0]:
        _audit(user_id, "language_model_disconnected")


def fault_of(connection: Connection, model: str) -> inference.Fault | None:
    """Sends a model a greeting, and returns why it gave no reply."""
    greeting = [inference.Message("user", "Reply with one word: ready")]
    try:
        with inference.served_by(connection.server), inference.masking(str):
            inference.complete(greeting, models=[model], allow_cut_off=True)
    except inference.LanguageModelError as error:
        return error.fault
    return None


def _audit(user_id: int, action: str, **details: str) -> None:
    """Every site's log has it, since it decides where their passages are sent."""
    AuditEntry.objects.bulk_create(
        AuditEntry(site_id=pk, user_id=user_id, action=action, target="languagemodel:1", details=details)
        for pk in Site.objects.values_list("pk", flat=True)
    )
