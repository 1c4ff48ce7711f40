from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction
from django.db.models import Model

from tenancy.accounts import ensure_site, ensure_user, grant_role
from tenancy.keys import issue_key
from tenancy.models import ApiKey, Group, Organization, Site, User
from tenancy.viewer import Role


class Command(BaseCommand):
    help = "Create the organization, site, user and groups that are missing, and print a new API key."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--org", required=True, help="the organization's slug")
        parser.add_argument("--site", required=True, help="the site's slug")
        parser.add_argument("--user", required=True, help="the user's name or email address")
        parser.add_argument("--role", required=True, choices=Role.values, help="their role at that site")
        parser.add_argument("--group", action="append", default=[], help="a group to join; may be repeated")
        parser.add_argument("--label", default="", help="what the key is for, as the admin lists it")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        _check("--org", options["org"], Organization, "slug")
        _check("--site", options["site"], Site, "slug")
        _check("--user", options["user"], User, "username")
        _check("--label", options["label"], ApiKey, "label")
        for name in options["group"]:
            _check("--group", name.strip(), Group, "name")
        operator = ensure_site(options["org"], options["site"]).operator()
        membership = grant_role(operator, ensure_user(options["user"]), options["role"], options["group"])
        self.stdout.write(issue_key(operator, membership, options["label"]))


def _check(flag: str, value: str, model: type[Model], field_name: str) -> None:
    field: Any = model._meta.get_field(field_name)
    try:
        field.clean(value, None)
    except ValidationError as error:
        raise CommandError(f"{flag}: {' '.join(error.messages)}") from error
