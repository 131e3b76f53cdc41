"""Answers as the engine takes them, made from clusterings that have no id yet."""

import hashlib

from clustune.engine.answers import RECORDS
from clustune.engine.base.clustering import Clustering
from clustune.engine.log import Answer


def answer(kind, **fields):
    shown = {}
    for name, value in fields.items():
        if isinstance(value, Clustering):
            digest = hashlib.sha256(value.ids[value.assignments]).hexdigest()[:20]
            fields[name] = digest + "b" * (digest in shown)
            shown[fields[name]] = value
    return Answer(RECORDS.validate_python({"kind": kind, **fields}), shown)


def stars(clustering, rating, **fields):
    return answer("rating", clustering_id=clustering, rating=rating, **fields)


def prefer(better, worse, tie=False):
    return answer("preference", better=better, worse=worse, tie=bool(tie))


def on_cluster(clustering, remark, cluster, other=None, **fields):
    named = {"clustering_id": clustering, "cluster": int(cluster), "other": other}
    return answer("cluster", remark=remark, **named, **fields)


def on_column(column, remark):
    return answer("column", column=column, remark=remark)


def on_rows(first, second, together):
    return answer("rows", first=first, second=second, together=bool(together))


def skip(clustering):
    return answer("skip", clustering_id=clustering)
