"""What an organization says of itself: its people, its mail domains and its vocabulary."""

import re
import uuid

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import DomainNameValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from pgvector.django import HalfVectorField

from retrieval.audience import readable_by
from retrieval.models import Chunk
from tenancy.models import User
from tenancy.scoped_models import OrganizationModel, SiteModel
from tenancy.viewer import Viewer


class Person(OrganizationModel):
    """An entry of the directory. Most are authors who never sign in."""

    class Role(models.TextChoices):
        CHIEF_EXECUTIVE = "chief_executive", _("chief executive")
        EXECUTIVE = "executive", _("executive")
        COLLEAGUE = "colleague", _("colleague")
        OUTSIDER = "outsider", _("outsider")

    name = models.CharField(_("name"), max_length=200, blank=True)
    email = models.EmailField(_("email address"), blank=True)
    role = models.CharField(_("role"), max_length=20, choices=Role, default=Role.COLLEAGUE)
    user = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("user")
    )
    topics = ArrayField(
        models.CharField(max_length=50),
        verbose_name=_("topics"),
        default=list,
        blank=True,
        help_text=_("If the user is an expert, their feedback counts double on these alone. None: on all."),
    )

    class Meta:
        verbose_name = _("person")
        ordering = ["name", "email"]
        verbose_name_plural = _("directory of people")
        constraints = [
            models.UniqueConstraint(
                fields=["organization", "email"],
                condition=~Q(email=""),
                name="person_email",
                violation_error_message=_("This address is already in the directory."),
            ),
            models.CheckConstraint(
                condition=~Q(name="", email=""),
                name="person_named",
                violation_error_message=_("Give a name or an address."),
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.email

    def clean(self) -> None:
        self.email = self.email.lower()
        self.topics = sorted({topic.strip().lower() for topic in self.topics} - {""})


class MailDomain(OrganizationModel):
    domain = models.CharField(
        _("domain"),
        max_length=253,
        validators=[DomainNameValidator()],
        help_text=_("Whoever writes from it, or from a subdomain, is a colleague."),
    )

    class Meta:
        verbose_name = _("mail domain")
        verbose_name_plural = _("mail domains")
        ordering = ["domain"]
        constraints = [models.UniqueConstraint(fields=["organization", "domain"], name="mail_domain")]

    def __str__(self) -> str:
        return self.domain

    def clean(self) -> None:
        self.domain = self.domain.lower()


class Ontology(OrganizationModel):
    switched_on = models.BooleanField(default=False)
    version = models.UUIDField(default=uuid.uuid4, help_text=_("New whenever a concept changes."))

    class Meta:
        verbose_name = verbose_name_plural = _("ontology")
        constraints = [models.UniqueConstraint(fields=["organization"], name="one_ontology")]

    def __str__(self) -> str:
        return str(self.organization)


class Concept(OrganizationModel):
    name = models.CharField(_("name"), max_length=200)
    aliases = ArrayField(
        models.CharField(max_length=200), default=list, blank=True, size=50, verbose_name=_("aliases")
    )
    definition = models.CharField(_("definition"), max_length=2000, blank=True)
    vector = HalfVectorField(null=True, editable=False)
    vector_model = models.CharField(max_length=500, blank=True, editable=False)

    class Meta:
        verbose_name = _("concept")
        verbose_name_plural = _("concepts")
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["organization", "name"], name="concept_name")]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.aliases = [each for each in dict.fromkeys(map(str.strip, self.aliases)) if each]
        if self.name and not re.search(r"[^\W_]", self.name):
            raise ValidationError({"name": _("A name needs a letter or a digit.")})


class Term(SiteModel):
    """An acronym or a name that a chunk uses, and the concept that it stands for."""

    class Match(models.TextChoices):
        NAME = "name"  # or alias
        MEANING = "meaning"
        AMBIGUOUS = "ambiguous"
        UNDEFINED = "undefined"  # an acronym that the chunk does not spell out either
        UNKNOWN = "unknown"

    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="+")
    text = models.CharField(max_length=200)
    match = models.CharField(max_length=10, choices=Match)
    concept = models.ForeignKey(Concept, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.text

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return Q(chunk__published=True) & readable_by(viewer, "chunk__")


class ChangedInput(OrganizationModel):
    """Says that the directory or the ontology changed, and that chunks have yet to follow."""

    class Kind(models.TextChoices):
        DIRECTORY = "directory"
        ONTOLOGY = "ontology"

    kind = models.CharField(max_length=10, choices=Kind)

    def __str__(self) -> str:
        return self.kind
