"""The routes of the pages and of signing in."""

from django.contrib.auth import views as auth
from django.urls import path
from django.views.i18n import set_language

from web.pages import conversations, documents, oidc, signing_in, source
from web.pages.chat import Chat
from web.pages.check import Check, Report
from web.pages.notifications import Notifications
from web.pages.passages import Engage, Passage
from web.pages.password import ChangePassword
from web.pages.ratings import Rate
from web.pages.rows import Rows, RowsFile
from web.pages.search import Search

urlpatterns = [
    path("", Chat.as_view(), name="chat"),
    path("conversations/<uuid:id>", Chat.as_view(), name="conversation"),
    path("conversations", conversations.Conversations.as_view(), name="conversations"),
    path("conversations/<uuid:id>/name", conversations.Rename.as_view(), name="conversation-name"),
    path("conversations/<uuid:id>/delete", conversations.Delete.as_view(), name="conversation-delete"),
    path("answers/<uuid:id>", conversations.OpenAnswer.as_view(), name="answer"),
    path("answers/<uuid:id>/staff", conversations.SendToStaff.as_view(), name="send-to-staff"),
    path("answers/<uuid:id>/rating", Rate.as_view(), name="rating"),
    path("answers/<uuid:id>/rows/<int:n>", Rows.as_view(), name="rows"),
    path("answers/<uuid:id>/rows/<int:n>.csv", RowsFile.as_view(), name="rows-file"),
    path("search", Search.as_view(), name="search"),
    path("check", Check.as_view(), name="check"),
    path("check/<uuid:id>", Report.as_view(), name="check-report"),
    path("documents", documents.Documents.as_view(), name="documents"),
    path("documents/<uuid:id>", source.Source.as_view(), name="document"),
    path("documents/<uuid:id>/file", source.Original.as_view(), name="document-file"),
    path("documents/<uuid:id>/versions", documents.Replace.as_view(), name="document-versions"),
    path("documents/<uuid:id>/edit", documents.Edit.as_view(), name="document-edit"),
    path("documents/<uuid:id>/retry", documents.Retry.as_view(), name="document-retry"),
    path("documents/<uuid:id>/delete", documents.Delete.as_view(), name="document-delete"),
    path("passages/<int:id>", Passage.as_view(), name="passage"),
    path("citations/<int:id>/engagement", Engage.as_view(), name="engagement"),
    path("notifications", Notifications.as_view(), name="notifications"),
    path("login", signing_in.SignIn.as_view(), name="login"),
    path("password/forgot", signing_in.ForgotPassword.as_view(), name="forgot-password"),
    path("password/<uidb64>/<token>", signing_in.SetPassword.as_view(), name="set-password"),
    path("oidc/login", oidc.Start.as_view(), name="oidc-login"),
    path("oidc/callback", oidc.Callback.as_view(), name="oidc-callback"),
    path("language", set_language, name="language"),
    path("logout", auth.LogoutView.as_view(), name="logout"),
    path("password", ChangePassword.as_view(), name="password"),
]
