"""Stan's commonest errors in a beginner's words, which go above Stan's own."""

import re

from timeseries_course.stan import outline
from timeseries_course.stan.errors import StanError
from timeseries_course.stan.outline import quote

# Each table maps a pattern to advice, in which \1 is what the pattern's first group matched.
IN_THE_CODE = {
    r"(?i)~\s*half[-_ ]?(\w+)": r"Stan has no half-\1 distribution. Declare the variable with "
    "<lower=0>, and write the distribution's ordinary name, as in sigma ~ normal(0, 200);",
    r"#(?!include)": "A Stan comment begins with //, not with #.",
    r"\*\*": "Stan writes a power as x^2, not as x**2.",
    r"@": "Stan multiplies matrices with *, not with @.",
    r"\bnp\.": "Stan's functions have no np. before them.",
    r"\brange\(|\bfor\s+\w": "A Stan loop is written for (t in 2:n) { ... }.",
    r"\blen\(": "The length of a vector y is size(y).",
    r"\b(?:and|or|elif)\b": "Stan writes && for and, || for or, and else if for elif.",
    r"\bfloat\b": "Stan's name for a float is real.",
    r"~\s*([A-Z]\w*)\s*\(": r"The names of Stan's distributions have no capitals, but \1 has.",
}
FROM_THE_PARSER = {
    r"Target can only be accessed": "~ and target += can be used only in the model block. To draw "
    "a random value in generated quantities, write x = normal_rng(mu, sigma);",
    r"Random number generators are only": "A function that ends in _rng cannot be used in this "
    "block. Write y ~ normal(mu, sigma); in model, and draw values in generated quantities.",
    r'undeclared identifier "(normal|student_t|poisson|lognormal)"': r"To draw a value, write "
    r"\1_rng(...). To give a variable this distribution in the model block, write y ~ \1(...);",
    r'Expected (?:either )?";"|";" expected(?!.*old array)|may be missing a ","': "Stan expected "
    "the statement to end here. Is a ; missing before the ^ mark, perhaps on the line above? "
    "Or is a * missing between two things that you multiply?",
    r'Identifier "(\w+)" not in scope': r"Stan does not know \1 here. Check its spelling, and "
    "declare it before this line. What the model block or a loop declares exists only inside it.",
    r'Cannot assign to global variable "(\w+)"': r"\1 belongs to an earlier block, so this line "
    "cannot change it. Use ~ to give it a distribution, or declare a new variable for the result.",
    r"infix operator \*.*type: (?:row_)?vector, (?:row_)?vector": "To multiply two vectors entry "
    "by entry, write .* and not *. For a matrix product, one of them needs a transpose, as in Z'.",
    r"infix operator.*incompatible type:.*array": "Arithmetic works on vectors, but not on arrays. "
    "Declare the variable as a vector, or convert it with to_vector(...).",
    r"destination \(vector\).*array\[\] real": "The right side is an array, and the left side is a "
    "vector. Convert the array with to_vector(...).",
    r"Ill-typed (?:arguments supplied to )?assignment": "The two sides of the = have different "
    "types. A real, a vector, a row_vector and a matrix are four types. Check the declaration on "
    "the left, and each transpose (') on the right.",
    r"must be array\[\] int but got": "This distribution is for whole numbers. Declare the data as "
    "array[n] int, and not as a vector.",
    r"Constrained types are not supported in local": "Only a variable at the top level of a block "
    "can have bounds, and none in the model block can. Remove the <...> from this declaration.",
}
WHILE_RUNNING = {
    r"while loop on line": "Does this loop have an end? Check that its body changes the variable in "
    "its condition, for example with t += 1;",
    r"index 0\b": "Stan counts from 1, so the first value is y[1], and there is no y[0]. If a loop "
    "uses y[t - 1], it must start at t = 2.",
    r"index -\d": "An index is negative. Stan does not count from the end as Python does, so the "
    "last of n values is y[n].",
    r"out of (?:range|bounds)": "An index is outside its variable. A vector of n values runs from "
    "y[1] to y[n], and a slice a:b includes b.",
    r"mismatch in dimension": "The data does not have the size that the data block declares. Check "
    "each size that you pass, such as n, against the length of the series.",
    r"not its declared shape": "The data has its rows and columns the wrong way round. If it is a "
    "table X, pass X.T, or exchange the sizes in its declaration.",
    r"size|(?:width|inner dimension) mismatch": "Two sizes that must be equal are different. "
    "A slice a:b includes both ends, so it has b - a + 1 values.",
    r"(?:[Ss]cale|Shape|Rate) parameter.* is (?:-[\d.]|0\b)": "This argument must be above zero. If it "
    "is a parameter, declare it with <lower=0>. If not, check the lines that compute it.",
    r"\bis -?nan": "A variable is used before it has been given a value, or a calculation has no "
    "answer, such as the square root or the log of a negative number.",
    r"log density is -inf|Initialization failed|initialization failed": "Stan found no values of "
    "the parameters at which the data is possible. Check that each parameter has the bounds that it "
    "needs, and that the data lies within the range of its distribution.",
}
READS_ITS_OWN_SLICE = re.compile(r"\b(\w+)\s*\[[^\]=;]*:[^\]=;]*\]\s*=(?!=)[^;]*\b\1\s*\[[^;]*:")
SLICE_FROM_THE_END = re.compile(r"\w\s*\[[\w\s]*:\s*-\s*\d+\s*\]")


def not_parsed(name: str, text: str, words: str) -> StanError:
    words = re.sub(r"'(string|[^']*model\.stan)'", lambda _: name, words)
    advice = _advice(IN_THE_CODE, outline.code_only(text)) or _advice(FROM_THE_PARSER, words)[:1]
    return StanError("\n".join([*advice, "Stan's own words are:", words]) if advice else words)


def cannot_run(
    name: str, text: str, cause: str, line: int | None, line_in_function: int = 0
) -> StanError:
    """One wording for both engines."""
    advice = _advice(WHILE_RUNNING, cause)[:1]
    if "nan" in cause and (found := READS_ITS_OWN_SLICE.search(outline.code_only(text))):
        advice.append(
            f"One statement sets a slice of {found[1]} from another slice of {found[1]}. Stan "
            "computes all of the right side first, so it cannot use the values that the same "
            "statement sets. Write a for loop instead."
        )
    lines = [f"Stan could not run {name}.", *advice, f"Stan's own words are: {cause.rstrip('.!')}."]
    if line:
        lines += ["It stopped here:", quote(text, line)]
    if line_in_function:
        lines += [
            "The mistake may also be in a function that you call. The last line to run there was:",
            quote(text, line_in_function),
        ]
    return StanError("\n".join(lines))


def refuse_slices_from_the_end(text: str) -> None:
    """Stan accepts y[:-1] and makes it empty, which nobody who writes it intends."""
    code = outline.code_only(text)
    if found := SLICE_FROM_THE_END.search(code):
        raise StanError(
            "Stan does not count from the end as Python does, so a slice that ends at a negative "
            "number is empty. For all but the last of n values, write y[1:(n - 1)].\n"
            + quote(text, 1 + code.count("\n", 0, found.start()))
        )


def _advice(table: dict[str, str], text: str) -> list[str]:
    matches = ((re.search(pattern, text, re.DOTALL), advice) for pattern, advice in table.items())
    return [found.expand(advice) for found, advice in matches if found]
