"""Who may use a project, and who is logged in."""

import hashlib
import re
import secrets
import time
from functools import cache
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from annotations.errors import InputError
from curation.project.database import Database
from curation.project.history import LOCAL_AUTHOR, MACHINE
from curation.settings import Role

SESSION_DAYS = 30
SHORTEST_PASSWORD = 8

_HASHER = PasswordHasher()


class User(NamedTuple):
    name: str
    role: Role


LOCAL_USER = User(LOCAL_AUTHOR, Role.OWNER)


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[User]:
        with self._database.reading() as connection:
            return [
                User(name, Role(role))
                for name, role in connection.execute("SELECT name, role FROM users ORDER BY name")
            ]

    def put(self, user: User, password: str) -> None:
        """A name that exists gets the new role and password, and is logged out everywhere."""
        if not re.fullmatch(r"[^\s<>\"'&\x00-\x1f]{1,40}", user.name) or user.name.lower() == MACHINE:
            raise InputError(
                f"“{user.name[:40]}” cannot be a name; take up to 40 letters, digits or dots, with no space"
            )
        if len(password) < SHORTEST_PASSWORD:
            raise InputError(f"a password has at least {SHORTEST_PASSWORD} characters")
        hashed = _HASHER.hash(password)
        with self._database.writing() as connection:
            connection.execute("DELETE FROM users WHERE name = ?", (user.name,))
            connection.execute("INSERT INTO users VALUES (?, ?, ?)", (*user, hashed))

    def remove(self, name: str) -> None:
        """Their work stays. The last account stays too, since a project with none asks for no login."""
        with self._database.writing() as connection:
            if not connection.execute("DELETE FROM users WHERE name = ?", (name,)).rowcount:
                raise InputError(f"the project has no account named “{name}”")
            if not connection.execute("SELECT 1 FROM users").fetchone():
                raise InputError(f"“{name}” is the last account; add another first")

    def log_in(self, name: str, password: str) -> str | None:
        """A token for the session, or None. An unknown name takes as long as a wrong password."""
        with self._database.reading() as connection:
            row = connection.execute("SELECT name, password FROM users WHERE name = ?", (name,)).fetchone()
        try:
            _HASHER.verify(row["password"] if row else _nobodys_password(), password)
        except VerificationError:
            return None
        token = secrets.token_urlsafe()
        with self._database.writing() as connection:
            connection.execute("INSERT INTO sessions VALUES (?, ?, ?)", (_digest(token), row["name"], time.time()))
        return token

    def log_out(self, token: str) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM sessions WHERE digest = ?", (_digest(token),))

    def user_of(self, token: str) -> User | None:
        """With no accounts at all, it is the person at this machine."""
        with self._database.reading() as connection:
            if connection.execute("SELECT 1 FROM users").fetchone() is None:
                return LOCAL_USER
            query = "SELECT name, role FROM sessions JOIN users USING (name) WHERE digest = ? AND time > ?"
            row = connection.execute(query, (_digest(token), time.time() - SESSION_DAYS * 86_400)).fetchone()
        return User(row["name"], Role(row["role"])) if row else None


def _digest(token: str) -> str:
    """Only this is stored, so a copy of the project lets nobody in."""
    return hashlib.sha256(token.encode()).hexdigest()


@cache
def _nobodys_password() -> str:
    return _HASHER.hash(secrets.token_urlsafe())
