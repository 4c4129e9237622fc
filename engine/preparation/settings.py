"""The settings that several steps, or the recipe as a whole, answer to."""

from engine.core.parameters import AUTO, Parameter

TRANSFORM = Parameter(
    "transform",
    "Preparation",
    "What is done to the values first. Auto takes the log of skewed columns, or SNV of a spectrum. "
    "Log-ratios are for parts of a whole. Smoothing and derivatives are Savitzky and Golay's.",
    "none",
    {
        "none": "None",
        AUTO: "To suit the values",
        "skew": "Log where skewed",
        "log": "Log of all",
        "logratio": "Log-ratios",
        "smooth": "Smooth",
        "derivative1": "1st derivative",
        "derivative2": "2nd derivative",
        "snv": "SNV",
        "snv_smooth": "SNV, smooth",
        "snv_derivative1": "SNV, 1st derivative",
        "snv_derivative2": "SNV, 2nd derivative",
    },
    spectral_choices=frozenset(
        {"smooth", "derivative1", "derivative2", "snv", "snv_smooth", "snv_derivative1", "snv_derivative2"}
    ),
)

SCALE = Parameter(
    "scale",
    "Scaling",
    "Standardising gives each feature an equal say, whatever its unit. Results stay in your units. "
    "Robust first pulls in values that lie far from all others.",
    "standard",
    {"standard": "Standardise", "robust": "Robust", "none": "Off"},
    advanced=True,
)

ESTIMATE = Parameter(
    "estimate",
    "Best estimates",
    "Which cells are worked out from the sample's better measured ones: blanks, cells wider than any in training, "
    "or cells wider than the training median. Your table is never changed.",
    "blanks",
    {
        "blanks": "Blanks",
        "wide": "Unusually wide cells",
        "all": "All wider cells",
        AUTO: "Cross-validated",
    },
    advanced=True,
)
