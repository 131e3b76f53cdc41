"""What a session asks of the engine."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, FiniteFloat, model_validator

MOST_CLUSTERS = 1_000

MinShare = Annotated[float, Field(ge=0, le=0.5)]
StrategyName = Literal["adaptive", "paper", "hill_climbing", "density"]
ClustererName = Literal[
    "kmeans", "split_merge", "nearest_neighbour", "mutual_neighbour", "knn_graph"
]

OrderSubject = Literal["cluster", "matters", "ignore", "k", "min_share"]
LabelKind = Literal["classes", "number"]
CurveKind = Literal["log", "rank"]
ShapeKind = Literal["log", "rank", "step"]


class Step(BaseModel, frozen=True, extra="forbid"):
    """Let a number count only by whether it is over a threshold."""

    over: FiniteFloat | str = Field(description="A number or, for a date, ISO 8601 text.")


FixedShape = Literal["straight", "log", "rank"] | Step


class Condition(BaseModel, frozen=True, extra="forbid"):
    """Give one of `over`, `under` and `levels`. A blank number counts as its column's median."""

    column: str = Field(max_length=10_000)
    over: FiniteFloat | str | None = Field(None, description="A number, or a date in ISO 8601.")
    under: FiniteFloat | str | None = None
    levels: tuple[str | None, ...] | None = Field(
        None, min_length=1, max_length=1_000, description="Any of these. Null stands for a blank."
    )

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if [self.over, self.under, self.levels].count(None) != 2:
            raise ValueError("give exactly one of `over`, `under` and `levels`")
        return self

    @property
    def threshold(self) -> float | str:
        given = self.under if self.over is None else self.over
        assert given is not None
        return given


class Pca(BaseModel, frozen=True, extra="forbid"):
    """Replace number columns by their principal components."""

    kind: Literal["pca"] = "pca"
    columns: tuple[str, ...] | None = Field(
        None, description="By default, every number column that no other representation takes."
    )
    components: int | None = Field(
        None, ge=1, description="By default, as many as keep 95% of the variance."
    )


class Polar(BaseModel, frozen=True, extra="forbid"):
    """Replace two number columns of the same unit by a radius and an angle."""

    kind: Literal["polar"] = "polar"
    columns: tuple[str, str]
    origin: tuple[FiniteFloat, FiniteFloat] | None = Field(
        None, description="By default, the middle of each column's usual range."
    )


class Ordered(BaseModel, frozen=True, extra="forbid"):
    """Treat a category's levels as evenly spaced steps."""

    kind: Literal["ordered"] = "ordered"
    column: str
    levels: tuple[str, ...] = Field(min_length=2, description="Every level, lowest first.")


class Tree(BaseModel, frozen=True, extra="forbid"):
    """Treat a category's levels as paths, which are closer the more of their start they share."""

    kind: Literal["tree"] = "tree"
    column: str
    separator: str = Field("/", min_length=1)


class Place(BaseModel, frozen=True, extra="forbid"):
    """Replace a latitude and a longitude, in degrees, by one distance on the globe."""

    kind: Literal["place"] = "place"
    columns: tuple[str, str] = Field(description="The latitude, then the longitude.")


Representation = Annotated[Pca | Polar | Ordered | Tree | Place, Field(discriminator="kind")]


class Options(BaseModel, frozen=True):
    k: int | None = Field(None, ge=2)
    strategy: StrategyName = "adaptive"
    p: float | None = Field(None, ge=1, allow_inf_nan=False)
    """None leaves each clustering the choice of 1 or 2."""
    default_p: float = Field(1.0, exclude_if=lambda p: p == 1)
    """Of the clusterer's runs, without `p`."""
    shapes: dict[str, FixedShape] = {}
    clusterer: ClustererName = "kmeans"
    threshold: float | None = Field(None, gt=0, allow_inf_nan=False)
    neighbours: int | None = Field(None, ge=1)
    representations: tuple[Representation, ...] = ()
    beam_width: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0)
    label_share: float = Field(0.5, ge=0, le=1)
    """The label's share of the reward once a labelled session has answers too."""
    proposals: Literal["single", "pairs"] = "single"
    matters: tuple[str, ...] = ()
    min_share: MinShare = 0

    @property
    def search_p(self) -> float:
        """The exponent of the clusterer's runs: by default the paper's, Manhattan."""
        return self.p or self.default_p

    @property
    def fitted_p(self) -> float:
        """That of centres which are fitted to a grouping. Only under 2 are their borders flat."""
        return self.p or 2.0


class Plan(BaseModel, frozen=True):
    """What an evaluation compares with equal weights, and on how many folds."""

    strategies: tuple[StrategyName, ...] = Field(("adaptive",), min_length=1)
    folds: int = Field(10, ge=2, le=20)
    repeats: int = Field(1, ge=1, le=20)
    budget: int = Field(1_000, ge=1, description="Evaluations for each search.")
    seed: int = Field(0, ge=0, description="Deals the rows into folds.")
