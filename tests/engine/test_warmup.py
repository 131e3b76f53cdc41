from tests.calls import FEATURES, Api, customers, ok
from tests.servers import Server, eventually

VARIANTS = [
    {"metric": "euclidean", "strategy": "paper"},
    {"metric": "minkowski", "p": 3, "strategy": "density"},
    {"columns": ["spend"], "strategy": "hill_climbing"},
    {"columns": ["channel"]},
    {"label": "height", "columns": ["spend", "age", "channel"], "budget": 110},
    {"budget": 110},
    {"representations": [{"kind": "pca"}]},
    {"clusterer": "split_merge"},
    {"clusterer": "nearest_neighbour"},
    {"clusterer": "mutual_neighbour"},
    {"clusterer": "knn_graph"},
]


def look_at(api, clustering_id, classifiers=("ncc", "1nn")):
    path, rows = f"/clusterings/{clustering_id}", customers(3, seed=1)
    api.read(path, against=clustering_id)
    api.read(f"{path}/clusters/0/rows", order="distance")
    api.read(f"{path}/rules")
    for classifier in classifiers:
        ok(api.post(f"{path}/predict", params={"classifier": classifier}, json={"rows": rows}))


def answer_in_every_way(api, session):
    for feedback in (
        lambda shown: {"clustering_id": shown, "rating": 4},
        lambda shown: {"kind": "cluster", "clustering_id": shown, "cluster": 0, "remark": "split"},
        lambda shown: {"kind": "column", "column": "spend", "remark": "matters"},
        lambda shown: {"kind": "column", "column": "age", "remark": "ignore"},
        lambda shown: {"kind": "rows", "first": 0, "second": 3, "together": True},
    ):
        ok(api.say(session, **feedback(api.proposal(session)["id"])), 201)
    look_at(api, api.proposal(session)["id"])


def test_no_kernel_is_compiled_once_the_server_says_that_all_are(monkeypatch):
    # numba then prints a line for every signature that it compiles or loads.
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")

    def kernels():
        return [line for line in server.log.splitlines() if line.startswith("[cache] data")]

    with Server() as server, Api(server.url) as api:
        eventually(lambda: api.read("/readyz")["compiled"], seconds=600, pause=0.1)
        ahead, dataset = kernels(), api.upload()
        for options in VARIANTS:
            searched = api.search(dataset, **options)
            look_at(api, searched["best"]["id"], ["ncc"] if "label" in options else ["ncc", "1nn"])
        searched = api.search(dataset)
        ok(api.post(verdict := f"/sessions/{searched['id']}/verdict"), 201)
        api.read(verdict, wait=170)
        api.search(dataset, reuse=searched["id"])
        answer_in_every_way(api, api.start(dataset, columns=FEATURES, proposals="pairs"))
        answer_in_every_way(api, api.start_rating(dataset, clusterer="knn_graph"))
        assert ahead
        assert not (late := kernels()[len(ahead) :]), "\n".join(late)
