"""Variables of the environment, and topics."""

import pytest
from marked import CSHARP, GO, RUST, cases, check

READERS = {
    "Python": {
        "a.py": """
            import os
            from pydantic_settings import BaseSettings
            KEY = "QUEUE_NAME" ?!
            a = os.environ["QUEUE_NAME"] !!
            b = os.getenv(KEY) !!
            c = os.environ.get("QUEUE_NAME", "jobs") ?!
            d = os.environ["QUEUE_SIZE"]
            class Settings(BaseSettings):
                queue_name: str !!
        """
    },
    "JavaScript": {
        "a.js": """
            export const a = process.env.QUEUE_NAME; !!
            export const b = import.meta.env.QUEUE_NAME ?? "jobs"; ?!
            export const { QUEUE_NAME } = process.env; !!
            export const c = process.env["QUEUE_NAME"]; !!
            process.env.QUEUE_NAME = "a";
        """
    },
    "Go": {**GO, "a.go": 'package m\nimport "os"\nvar a = os.Getenv("QUEUE_NAME") !!\n'},
    "Java": {
        "A.java": 'class A { String a = System.getenv("QUEUE_NAME"); } !!\n',
        "application.yml": "queue: ${QUEUE_NAME} !!\n",
    },
    "C#": {**CSHARP, "A.cs": 'class A { string a = Environment.GetEnvironmentVariable("QUEUE_NAME"); } !!\n'},
    "Rust": {**RUST, "src/lib.rs": 'pub fn a() { std::env::var("QUEUE_NAME").unwrap(); } !!\n'},
    "C": {"a.c": 'char *a(void) { return getenv("QUEUE_NAME"); } !!\n'},
    "settings that a library fills": {
        **GO,
        "a.go": 'package m\ntype Settings struct {\n Queue string `env:"QUEUE_NAME,required"` ?!\n}\n',
        "a.ts": 'import { z } from "zod";\nexport const env = z.object({ QUEUE_NAME: z.string() }).parse(process.env); ?!\n',
        "schema.prisma": 'datasource db {\n  url = env("QUEUE_NAME") ?!\n}\n',
    },
    "Compose and a script": {
        "compose.yaml": "services:\n  a:\n    image: a:${QUEUE_NAME} !!\n",
        "run.sh": "echo $QUEUE_NAME ?!\n",
    },
}


@cases(READERS)
def test_a_variable_that_is_no_longer_set(project, files):
    check(project, {".env.example": "«QUEUE_NAME→JOBS»=a\nQUEUE_SIZE=1\n", **files})


SETTERS = {
    ".env": 'A=1\nexport TOKEN="hunter2\nB=hunter2"\n',
    "deploy/prod.env": "TOKEN = hunter2\n",
    "Dockerfile": 'FROM a\nENV A="x B=y" \\\n    TOKEN=hunter2\n',
    "web.Dockerfile": "FROM a\nENV TOKEN hunter2\n",
    "docker-compose.yml": "x: &x\n  - TOKEN=hunter2\nservices:\n  a:\n    environment: *x\n",
    ".github/workflows/a.yml": "jobs:\n  a:\n    environment: production\n    env: { TOKEN: hunter2 }\n",
    "k8s/secret.yaml": "apiVersion: v1\nkind: Secret\nstringData:\n  TOKEN: hunter2\n",
    "k8s/a.yaml": "spec:\n  containers:\n    - env:\n        - name: TOKEN\n          value: hunter2\n",
}


@pytest.mark.parametrize("path", SETTERS)
def test_only_the_name_of_a_variable_is_kept(project, path):
    project.write({path: SETTERS[path], "a.py": 'import os\ndef a(): return os.environ["TOKEN"]\n'}).commit()
    assert project.users("env:TOKEN") == {"a"}
    assert {each.name for each in project.index().find("env:")} <= {"env:TOKEN", "env:A"}
    said = [
        project.run(*each).stdout
        for each in (["env:TOKEN", "--json"], ["context", "env:TOKEN"], ["why", "a", "env:TOKEN"])
    ]
    assert "never shown" in project.run("outline", "env:TOKEN", "--body", code=6).stderr
    project.replace(path, "TOKEN", "KEY")
    said.append(project.run("diff", "--json").stdout)
    assert not any("hunter2" in each for each in said)
    assert b"hunter2" not in (project.index().folder / "index.duckdb").read_bytes()


def test_one_of_several_settings_goes(project):
    check(
        project,
        {".env": "«TOKEN=1→»\n", "Dockerfile": "ENV TOKEN=1\n", "a.js": "export const a = process.env.TOKEN; ?!\n"},
    )


def test_one_service_loses_what_another_keeps(project):
    compose = (
        "services:\n  a:\n    environment:\n      A: 1\n«      TOKEN: 1\n→»  b:\n    environment:\n      TOKEN: 1\n"
    )
    check(project, {"compose.yaml": compose, "a.js": "export const a = process.env.TOKEN; ?!\n"})


def test_a_reader_takes_a_name_that_nothing_sets(project):
    check(project, {".env": "TOKEN=1\n", "a.js": "export const a = process.env.«TOKEN→KEY»; ?!\n"})


TOPICS = {
    "Kafka, from Python to Java": {
        "topics.py": 'PAID = "«orders.paid→sales.paid»"\n',
        "a.py": 'from topics import PAID\ndef pay(producer):\n    producer.send(PAID, b"") !!\n    producer.send("other", b"")\n',
        "B.java": 'class B {\n @KafkaListener(topics = {"orders.paid", "other"}) void paid() {} !!\n}\n',
    },
    "NATS, from Go to TypeScript": {
        **GO,
        "a.go": 'package m\nfunc pay(nc Conn) { nc.Publish("paid", nil) } !!\ntype Conn interface{ Publish(string, []byte) }\n',
        "b.ts": 'export function listen(nc) { nc.subscribe("«paid→settled»", () => {}); }\n',
    },
    "both ends change": {
        "a.js": 'export const pay = (producer) => producer.send({ topic: "«a→b»", messages: [] });\n',
        "b.js": 'export const listen = (consumer) => consumer.subscribe({ topics: ["«a→b»"] });\n',
    },
}


@cases(TOPICS)
def test_an_end_of_a_topic_is_left_alone(project, files):
    check(project, files)


def test_publishing_runs_the_subscriber(project):
    project.write(
        {
            "a.py": 'def pay(channel):\n    channel.basic_publish(exchange="", routing_key="paid", body=b"")\n',
            "b.py": 'def handle(*_): ...\ndef start(channel):\n    channel.basic_consume(queue="paid", on_message_callback=handle)\n',
        }
    )
    assert project.users("handle") == project.users("topic:paid") == {"pay", "start"}
