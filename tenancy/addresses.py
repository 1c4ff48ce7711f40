"""Finding accounts by email address, to sign in or to be mailed a link.

An address is not unique: each organization has accounts of its own, so that none can claim another's.
"""

from collections import defaultdict

from django.db.models import F, Q

from tenancy.models import Outgoing, User
from tenancy.tasks import deliver_soon

# Each costs a check of the password. The limit is for each organization, so none can crowd out another.
_MOST_ACCOUNTS = 5


def known_by(address: str) -> Q:
    """Also matches a username that is, or ends in, the address."""
    return Q(email__iexact=address) | Q(username__iexact=address) | Q(username__iendswith=f"/{address}")


def accounts_opened_by(address: str, password: str) -> list[User]:
    """Returns those with this password. One that belongs to no site counts only if there is no other."""
    accounts = _accounts(known_by(address))
    if not accounts:
        User().set_password(password)  # takes as long as a check, so the time reveals nothing
    opened = [each for each in accounts if each.check_password(password)]
    return [each for each in opened if each.is_superuser or each.memberships.exists()] or opened[:1]


def mail_password_links(address: str) -> None:
    """Queues a link for each account with this address. The caller learns nothing of whether there is one."""
    accounts = _accounts(Q(email__iexact=address))
    Outgoing.objects.bulk_create(Outgoing(channel=Outgoing.Channel.MAIL, user=each) for each in accounts)
    deliver_soon()


def _accounts(named: Q) -> list[User]:
    local = User.objects.filter(named, is_active=True, identity=None)
    by_organization = defaultdict(list)
    for user in local.order_by(F("last_login").desc(nulls_last=True), "pk"):
        by_organization[user.username.partition("/")[0]].append(user)
    return [user for users in by_organization.values() for user in users[:_MOST_ACCOUNTS]]
