"""Recording and withdrawing a consent or another lawful basis."""

from datetime import date

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from defense.models import LawfulBasis
from defense.personal import DataType, canonical, find_personal_data
from defense.policy import digest_of
from tenancy import days
from tenancy.audit import audit
from tenancy.models import Group
from tenancy.viewer import Viewer, group_name

# Some types are only recognised after their name.
_LABELS: dict[str, str] = {
    DataType.CREDIT_CARD: "card",
    DataType.US_SSN: "SSN",
    DataType.PHONE_NUMBER: "phone",
}


@transaction.atomic
def record_basis(
    actor: Viewer,
    data_type: str,
    ground: str,
    purpose: str,
    value: str = "",
    group: str = "",
    expires_on: date | None = None,
) -> LawfulBasis:
    """Records a basis for one value or, with no value, for the whole type. Raises ValidationError."""
    if not value and ground == LawfulBasis.Ground.CONSENT:
        raise ValidationError({"value": _("Consent is one person's: give their number or address.")})
    if value and not find_personal_data(f"{_LABELS.get(data_type, '')} {value}", [data_type]):
        raise ValidationError({"value": _("This is not a valid value of the chosen type.")})
    if expires_on and expires_on < days.today():
        raise ValidationError({"expires_on": _("This day has passed.")})
    groups = Group.unscoped.filter(site__organization=actor.organization_id)
    if group and not groups.filter(name=group_name(group)).exists():
        raise ValidationError({"group": _("There is no group of this name.")})
    basis = LawfulBasis.objects.create(
        organization_id=actor.organization_id,
        data_type=data_type,
        digest=digest_of(data_type, value) if value else "",
        ending=canonical(data_type, value.partition("@")[0])[-2:],
        ground=ground,
        purpose=purpose,
        group=group_name(group),
        expires_on=expires_on,
    )
    audit(actor, "lawful_basis_recorded", basis, data_type=data_type, ground=ground)
    return basis


@transaction.atomic
def withdraw_basis(actor: Viewer, basis: LawfulBasis) -> None:
    """Marks the basis as withdrawn. The record stays, as proof of what held until now."""
    standing = LawfulBasis.objects.for_viewer(actor).filter(pk=basis.pk, withdrawn_at=None)
    if standing.update(withdrawn_at=timezone.now()):
        audit(actor, "lawful_basis_withdrawn", basis)
