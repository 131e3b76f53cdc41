import threading

from clustune.ops.runtime import traffic
from tests.servers import eventually


def test_a_search_rests_until_every_request_is_answered_or_only_waits(monkeypatch):
    monkeypatch.setattr(traffic, "_QUICK_SECONDS", 600)
    requests = traffic.Traffic()
    search = threading.Thread(target=requests.give_way, args=(600,), daemon=True)
    with requests.counting(+1):
        search.start()
        with requests.counting(+1):
            requests.give_way(0.01)
        search.join(0.05)
        assert search.is_alive()
        with requests.counting(-1):
            eventually(lambda: not search.is_alive())


def test_a_long_request_holds_up_no_search():
    requests = traffic.Traffic()
    search = threading.Thread(target=requests.give_way, args=(600,), daemon=True)
    with requests.counting(+1):
        search.start()
        assert eventually(lambda: not search.is_alive())
