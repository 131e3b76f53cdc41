import pytest

from clustune.errors import InvalidInputError
from clustune.jobs.redis_queue import RedisQueue
from tests.servers import eventually

QUEUE_RIGHTS = "~huey.* +@sortedset +@connection"
CHANNEL_RIGHTS = "&clustune.changes +@pubsub"


def queue_of_user(server, rights):
    server.client.execute_command(*f"ACL SETUSER own on >word resetchannels {rights}".split())
    return RedisQueue(server.url.replace("//", "//own:word@"))


def test_without_the_channel_the_queue_works_and_the_log_names_the_right(redis_server, caplog):
    queue, heard = queue_of_user(redis_server, QUEUE_RIGHTS), []
    queue.listen(heard.append)
    queue.announce("first")
    assert queue.is_up()
    queue.send("batch", 1, urgent=False)
    assert not queue.has_urgent()
    queue.send("awaited", 2, urgent=True)
    assert queue.has_urgent()
    assert [queue.receive(), queue.receive()] == [("awaited", 2), ("batch", 1)]
    assert {CHANNEL_RIGHTS in message for message in caplog.messages} == {True}

    redis_server.client.execute_command(*f"ACL SETUSER own {CHANNEL_RIGHTS}".split())
    eventually(lambda: queue.announce("second") or heard)
    queue.close()


def test_a_user_without_the_queue_s_keys_is_told_apart_from_an_outage(redis_server, caplog):
    assert not queue_of_user(redis_server, "+@all").is_up()
    (message,) = caplog.messages
    assert QUEUE_RIGHTS in message


@pytest.mark.parametrize("rest", [":port", ":1?colour=red", ":1?socket_timeout=soon", "[:1"])
def test_a_malformed_url_is_refused_and_not_repeated(rest):
    with pytest.raises(InvalidInputError, match="CLUSTUNE_REDIS_URL") as raised:
        RedisQueue(f"redis://own:hidden@127.0.0.1{rest}")
    assert "hidden" not in str(raised.value)
