from django.contrib.auth import views as auth
from django.urls import path

from assistant.pages.chat import Chat

urlpatterns = [
    path("", Chat.as_view(), name="chat"),
    path("conversations/<uuid:id>", Chat.as_view(), name="conversation"),
    path("login", auth.LoginView.as_view(template_name="pages/login.html"), name="login"),
    path("logout", auth.LogoutView.as_view(), name="logout"),
    path(
        "password",
        auth.PasswordChangeView.as_view(template_name="pages/password.html", success_url="/"),
        name="password",
    ),
]
