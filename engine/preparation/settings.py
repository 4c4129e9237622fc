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
        AUTO: "As the values suggest",
        "skew": "Log of skewed columns",
        "log": "Log of all columns",
        "logratio": "Log-ratios",
        "smooth": "Spectrum: smooth",
        "derivative1": "Spectrum: 1st derivative",
        "derivative2": "Spectrum: 2nd derivative",
        "snv": "Spectrum: SNV",
        "snv_smooth": "SNV, smooth",
        "snv_derivative1": "SNV, 1st derivative",
        "snv_derivative2": "SNV, 2nd derivative",
    },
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
    "Which cells are worked out from the sample's better measured ones. Your table is never changed.",
    "blanks",
    {
        "blanks": "Blanks",
        "wide": "Worse than any in training",
        "all": "Worse than the median",
        AUTO: "Cross-validated",
    },
    advanced=True,
)
