"""The works that the methods of usability studies are cited from."""

from heldout.inference.references import Publication, Reference
from heldout.report.methods import Methods
from heldout.version import versions_in_use
from heldout.words import joined


class Paper(Publication):
    AGRESTI_CAFFO = (
        "Agresti and Caffo, 2000",
        "Simple and effective confidence intervals for proportions and differences of proportions result from adding "
        "two successes and two failures. The American Statistician 54, 280",
    )
    AGRESTI_COULL = (
        "Agresti and Coull, 1998",
        'Approximate is better than "exact" for interval estimation of binomial proportions. '
        "The American Statistician 52, 119",
    )
    AGRESTI_MIN = (
        "Agresti and Min, 2005",
        "Simple improved confidence intervals for comparing matched proportions. Statistics in Medicine 24, 729",
    )
    BROOKE = ("Brooke, 1996", "SUS: a quick and dirty usability scale. In Usability Evaluation in Industry, 189")
    CAMPBELL = (
        "Campbell, 2007",
        "Chi-squared and Fisher-Irwin tests of two-by-two tables with small sample recommendations. "
        "Statistics in Medicine 26, 3661",
    )
    CHAO = (
        "Chao, 1987",
        "Estimating the population size for capture-recapture data with unequal catchability. Biometrics 43, 783",
    )
    COHEN = ("Cohen, 1988", "Statistical Power Analysis for the Behavioral Sciences, 2nd edition. Erlbaum")
    CRONBACH = ("Cronbach, 1951", "Coefficient alpha and the internal structure of tests. Psychometrika 16, 297")
    FAGERLAND = (
        "Fagerland, Lydersen and Laake, 2013",
        "The McNemar test for binary matched-pairs data: mid-p and asymptotic are better than exact conditional. "
        "BMC Medical Research Methodology 13, 91",
    )
    FAY_FEUER = (
        "Fay and Feuer, 1997",
        "Confidence intervals for directly standardized rates: a method based on the gamma distribution. "
        "Statistics in Medicine 16, 791",
    )
    HART = (
        "Hart, 2006",
        "NASA-Task Load Index (NASA-TLX); 20 years later. "
        "Proceedings of the Human Factors and Ergonomics Society Annual Meeting 50, 904",
    )
    HART_STAVELAND = (
        "Hart and Staveland, 1988",
        "Development of NASA-TLX (Task Load Index): results of empirical and theoretical research. "
        "Advances in Psychology 52, 139",
    )
    HEDGES = (
        "Hedges, 1981",
        "Distribution theory for Glass's estimator of effect size and related estimators. "
        "Journal of Educational Statistics 6, 107",
    )
    HERTZUM_JACOBSEN = (
        "Hertzum and Jacobsen, 2001",
        "The evaluator effect: a chilling fact about usability evaluation methods. "
        "International Journal of Human-Computer Interaction 13, 421",
    )
    HODGES_LEHMANN = (
        "Hodges and Lehmann, 1963",
        "Estimates of location based on rank tests. Annals of Mathematical Statistics 34, 598",
    )
    KENDALL = (
        "Kendall and Babington Smith, 1939",
        "The problem of m rankings. Annals of Mathematical Statistics 10, 275",
    )
    KERBY = (
        "Kerby, 2014",
        "The simple difference formula: an approach to teaching nonparametric correlation. Comprehensive Psychology 3",
    )
    KRIPPENDORFF = ("Krippendorff, 2004", "Content Analysis: An Introduction to Its Methodology, 2nd edition. Sage")
    LEWIS = (
        "Lewis, 2001",
        "Evaluation of procedures for adjusting problem-discovery rates estimated from small samples. "
        "International Journal of Human-Computer Interaction 13, 445",
    )
    LEWIS_UTESCH = ("Lewis, Utesch and Maher, 2013", "UMUX-LITE: when there's no time for the SUS. CHI, 2099")
    MANN_WHITNEY = (
        "Mann and Whitney, 1947",
        "On a test of whether one of two random variables is stochastically larger than the other. "
        "Annals of Mathematical Statistics 18, 50",
    )
    MCGRAW_WONG = (
        "McGraw and Wong, 1996",
        "Forming inferences about some intraclass correlation coefficients. Psychological Methods 1, 30",
    )
    NEWCOMBE = (
        "Newcombe, 2006",
        "Confidence intervals for an effect size measure based on the Mann-Whitney statistic. Part 2: asymptotic "
        "methods and evaluation. Statistics in Medicine 25, 559",
    )
    NIELSEN_LANDAUER = (
        "Nielsen and Landauer, 1993",
        "A mathematical model of the finding of usability problems. INTERCHI, 206",
    )
    NIELSEN = ("Nielsen, 1994", "Heuristic evaluation. In Usability Inspection Methods, 25. Wiley")
    SAURO_DUMAS = (
        "Sauro and Dumas, 2009",
        "Comparison of three one-question, post-task usability questionnaires. CHI, 1599",
    )
    SAURO_LEWIS = ("Sauro and Lewis, 2016", "Quantifying the User Experience, 2nd edition. Morgan Kaufmann")
    STEIGER_FOULADI = (
        "Steiger and Fouladi, 1997",
        "Noncentrality interval estimation and the evaluation of statistical models. "
        "In What If There Were No Significance Tests?, 221",
    )
    WELCH_T = (
        "Welch, 1947",
        'The generalization of "Student\'s" problem when several different population variances are involved. '
        "Biometrika 34, 28",
    )
    WHARTON = (
        "Wharton, Rieman, Lewis and Polson, 1994",
        "The cognitive walkthrough method: a practitioner's guide. In Usability Inspection Methods, 105. Wiley",
    )
    WILCOXON = ("Wilcoxon, 1945", "Individual comparisons by ranking methods. Biometrics Bulletin 1, 80")
    WILLIAMS = (
        "Williams, 1949",
        "Experimental designs balanced for the estimation of residual effects of treatments. "
        "Australian Journal of Scientific Research A 2, 149",
    )


def cited(*works: Publication) -> str:
    return f"({'; '.join(work.citation for work in works)})"


class StudyMethods(Methods):
    @property
    def references(self) -> list[str]:
        text = " ".join(self.texts)
        entries = {work.citation: work.entry for work in (*Paper, *Reference) if work.citation in text}
        return sorted(entries.values())


def written(*paragraphs: list[str]) -> Methods:
    """The last paragraph ends with the software."""
    software = f"The analysis used {joined(map(' '.join, versions_in_use().items()))}."
    return StudyMethods([*paragraphs[:-1], [*paragraphs[-1], software]])
