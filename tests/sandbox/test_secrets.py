import random
import string

import pytest

from launcher.redaction import Redactor
from launcher.secrets import secret_variables

PLAIN = {
    "AWS_DEFAULT_REGION": "eu-west-1",
    "AWS_PROFILE": "work",
    "AZURE_TENANT_ID": "0000-1111",
    "MAX_TOKENS": "512",
    "TOKENIZERS_PARALLELISM": "false",
    "TOKEN_TTL": "3600",
    "AUTH_ENABLED": "true",
    "AUTH_URL": "https://login.example.com/oauth",
    "OTEL_SERVICE_NAME": "api",
    "KEYBOARD_LAYOUT": "dvorak",
    "SORT_KEY": "name",
    "PWD": "/srv/app",
    "REMOTE": "ssh://git@example.com/app",
}
SECRET = {
    "GITHUB_TOKEN": "{}",
    "AWS_SECRET_ACCESS_KEY": "{}",
    "AWS_ACCESS_KEY_ID": "{}",
    "API_TOKENS": "{}",
    "PGPASSWORD": "{}",
    "npm_config__authToken": "{}",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Team: {}",
    "SLACK_WEBHOOK_URL": "https://hooks.example.com/{}",
    "DATABASE_URL": "postgres://app:{}@db/app",
    "INDEX": "https://{}@example.com/simple",
    "MAVEN_OPTS": "-Xmx1g -Dhttp.proxyPassword={}",
    "GIT_CONFIG_VALUE_0": "AUTHORIZATION: basic {}",
    "INNOCENT": "ghp_{}",
}


def test_plain_variables_are_no_secret():
    assert secret_variables(PLAIN) == set()


@pytest.mark.parametrize("name", SECRET)
def test_what_is_withheld_is_also_redacted(name):
    for seed in range(20):
        secret = "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=40))
        environment = {name: SECRET[name].format(secret)}
        assert secret_variables(PLAIN | environment) == {name}
        assert secret not in Redactor(environment)(f"It printed {environment[name]} twice.")
