"""Checks for the primer on statistics."""

from timeseries_course.exercises.kinds import Exercise, OneWord, Value

EXERCISES: dict[str, Exercise] = {
    "usual_range": Value(
        tolerance=0.7,
        also_right=[[200 - 1.96 * 15, 200 + 1.96 * 15]],
        mistakes={
            "That is 1 sd on each side, which holds about 68% of the days.": [185, 215],
            "225 is the variance. The sd is its square root.": [-250, 650],
            "That is 3 sd on each side, which holds more than 99% of the days.": [155, 245],
            "Give the lower end first.": [230, 170],
        },
        hints=["First find the sd. Then go 2 sd below the mean, and 2 sd above it."],
        takeaway="The sd is 15, and about 95% of normal draws are within 2 sd of the mean.",
    ),
    "sd_of_difference": Value(
        tolerance=0.2,
        mistakes={
            "You added the sds. Add the variances, and then take the square root.": 17,
            "You subtracted the sds. But uncertain costs make the result more uncertain.": 7,
            "You subtracted the variances. But variation in the costs makes the result vary more, "
            "whether we add the costs or subtract them.": 10.9,
            "That is the variance. The sd is its square root.": 169,
        },
        hints=[
            "income - costs is income + (-costs). Does changing the sign of the costs change their sd?",
            "To simulate, subtract rng.normal(0, 5, size=100_000) from draws with an sd of 12.",
        ],
        takeaway="The variances of independent values add, even when we subtract the values.",
    ),
    "loaves_needed": Value(
        mistakes={
            "That is the square root of the number of loaves.": 20,
            "With 100 loaves, the standard error is 1 gram. You need to halve it.": 100,
            "Twice as many loaves do not halve the standard error, because of the square root.": 200,
        },
        hints=["Solve 10 / sqrt(n) = 0.5. First find sqrt(n)."],
        takeaway="To halve a standard error, you need four times as many values.",
    ),
    "large_p_value": OneWord(
        mistakes={
            "A true mean of 500 could easily give these loaves. But so could a true mean of 495.": (
                "exact"
            ),
            "A bakery whose true mean is 500 gives a mean this far from 500 in 32% of visits. So "
            "this could easily be chance.": "light",
            "The 32% is how often a true mean of 500 gives a result this far from 500. It is not "
            "the probability that the true mean is 500.": "probability",
        },
        hints=[
            "With 4 loaves, the standard error is 5. Could the true mean be 500? Could it be 495?"
        ],
        takeaway="A large p-value does not prove the null hypothesis. There may be too few values.",
    ),
}
