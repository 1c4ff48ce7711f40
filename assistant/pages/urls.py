from django.contrib.auth import views as auth
from django.urls import path

from assistant.pages.chat import Chat
from assistant.pages.passages import Engage, Passage
from assistant.pages.ratings import Rate
from assistant.pages.search import Search

urlpatterns = [
    path("", Chat.as_view(), name="chat"),
    path("conversations/<uuid:id>", Chat.as_view(), name="conversation"),
    path("answers/<uuid:id>/rating", Rate.as_view(), name="rating"),
    path("search", Search.as_view(), name="search"),
    path("passages/<int:id>", Passage.as_view(), name="passage"),
    path("citations/<int:id>/engagement", Engage.as_view(), name="engagement"),
    path("login", auth.LoginView.as_view(template_name="pages/login.html"), name="login"),
    path("logout", auth.LogoutView.as_view(), name="logout"),
    path(
        "password",
        auth.PasswordChangeView.as_view(template_name="pages/password.html", success_url="/"),
        name="password",
    ),
]
