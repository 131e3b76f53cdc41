"""The choices that shape what is learned from answers. The benchmarks `ratings` and `intents`
measure them. The model of how an analyst answers has its own, in `scales.py`."""

# The prior over the kinds of grouping that an analyst wants
NATURAL_SHARE = 0.3
RULES_SHARE = 0.45
"""Of the rest. Themes have what is left."""
NAMED_REPRIEVE = 0.5
"""Natural clusters explain a remark on a column less well than recipes, which are made to fit it.
They get this power of their loss back."""
CHANGED_MIND = 0.1
"""The prior probability that reused answers no longer apply."""
DRIFT = 0.002
"""The prior odds that the wanted grouping, or the scale, changed at one of these moments."""
DRIFT_ANSWERS_AGO = (10, 5, 2)
DOUBT = 0.05
"""A remark's chance under a hypothesis that contradicts it, beside one that agrees."""
PARTICLES = 96
"""Hypotheses that stand for the posterior."""

# Natural hypotheses: how many starts of each kind, at full effort
GRAPHS = 4
SINGLE_COLUMNS = 48
SUBSETS = 24
SUBSET_MIXTURES = 4
SPARSE = 32
PARENTS = 6
"""Likely hypotheses that get successors after an answer."""
CLIMB = 16
"""Evaluations of the session's strategy after an answer."""
MOST_REUSED = 40
"""Of the reused answers, all are weighed, but only the latest suggest hypotheses."""

# Their prior mass, beside a run of the clusterer, of which there are many more
MIXTURE_WORTH = 3.0
GRAPH_WORTH = 10.0
VALLEY_WORTH = 100.0
RIVAL_WORTH = 3.0
"""Of a clustering that the label or an earlier session found."""
SUGGESTED_SHARE = 0.001
"""Of the whole prior, for a hypothesis that an answer brought up."""
REUSED_SHARE = 0.01
NEAR_DUPLICATE = 0.85
CROWDING = 0.4
"""m near-duplicates weigh m ** (1 − this): being found in several ways is some evidence."""
PARSIMONY = 3.0
"""How fast the prior falls as a grouping's groups lie less far apart than a similar one's."""

# Themes
THEME_SLOTS = (1, 0.95, 0.8, 0.55, 0.3, 0.12, 0.1, 0.1, 0.1, 0.1)
"""The chance that a theme has a first column, a second, and so on."""
THEME_OF_A_SIZE = 0.2
"""About the chance that it has any one number of columns."""
THEME_SCALES = (0.36, 0.32, 0.32)
"""Straight, by ratio and by rank."""
KINSHIP = 0.25, 0.5
"""The odds of a theme of unrelated columns, and the association from which they count as kin."""
MIXED_SCALES = 0.1
UNEVEN_WEIGHTS = 0.15
CATEGORY_ODDS = 0.15
"""In a theme, beside a number. A number with two values counts as a category."""
FURTHER_COLUMNS = 0.7, 0.15
"""The chance that a theme has columns that were not named, after one was and after several."""

# Rules
CROSSED = 0.65
"""The chance that every condition applies to all groups, and not to one."""
UNNAMED_CONDITION = 0.1
"""The chance that a condition is on another column than the named ones."""
MISSED_NAME = 0.01
"""The odds of a rule that lacks a named column."""
LEAST_SIDE = 0.06
"""The share of the rows that a condition leaves on either side."""
ROUNDNESS = 0.5
"""Of the mass of a column's thresholds, what each finer grid of round numbers keeps."""

# What is shown
VISIBLY_DIFFERENT = 0.9
"""A proposal is less similar than this to every answered clustering, while there is such a one."""
DISTINCT = 0.98
"""A clustering more similar than this to an answered one counts as the same."""
SHORTLIST = 200
FINALISTS = 3
REWARD_BONUS = 0.5
"""Beside 1 for the most telling question. Good clusterings are also pleasanter to judge."""
LOYALTY = 0.005
"""A clustering that the analyst has seen is returned unless another is better by this much."""
BEST_STEPS, PROPOSAL_STEPS = 60, 30
"""Of fitting centres to a hypothesis."""
LOPSIDED = 0.85, 0.01
"""One cluster with more than the first share beside one with less than the second."""

# When to stop
SETTLED = 0.8
FEWEST_JUDGEMENTS = 5
"""With fewer, the agreement says more about the table than about the analyst."""
FLAT_AFTER = 4
LUKEWARM = 3
LONG_UNDECIDED = 15
