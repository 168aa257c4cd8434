"""The papers that published methods are cited from."""

from enum import Enum


class Publication(Enum):
    """Each is a citation and its entry in a list of references."""

    def __init__(self, citation: str, work: str) -> None:
        self.citation, self.entry = citation, f"{citation}. {work}."


def citations(*works: Publication) -> str:
    return "; ".join(work.citation for work in works)


class Reference(Publication):
    ANGELOPOULOS = (
        "Angelopoulos, Duchi and Zrnic, 2023",
        "PPI++: efficient prediction-powered inference. arXiv:2311.01453",
    )
    BELL_MCCAFFREY = (
        "Bell and McCaffrey, 2002",
        "Bias reduction in standard errors for linear regression with multi-stage samples. Survey Methodology 28, 169",
    )
    BINDER = (
        "Binder, 1983",
        "On the variances of asymptotically normal estimators from complex surveys. "
        "International Statistical Review 51, 279",
    )
    BOUCKAERT_FRANK = (
        "Bouckaert and Frank, 2004",
        "Evaluating the replicability of significance tests for comparing learning algorithms. PAKDD, 3",
    )
    BREIMAN = ("Breiman, 2001", "Random forests. Machine Learning 45, 5")
    CARLSTEIN = (
        "Carlstein, 1986",
        "The use of subseries values for estimating the variance of a general statistic from a stationary sequence. "
        "Annals of Statistics 14, 1171",
    )
    DAVISON_HINKLEY = ("Davison and Hinkley, 1997", "Bootstrap Methods and their Application. Cambridge")
    DELONG = (
        "DeLong, DeLong and Clarke-Pearson, 1988",
        "Comparing the areas under two or more correlated receiver operating characteristic curves. Biometrics 44, 837",
    )
    DEMSAR = ("Demšar, 2006", "Statistical comparisons of classifiers over multiple data sets. JMLR 7, 1")
    DONNER_ZOU = (
        "Donner and Zou, 2012",
        "Closed-form confidence intervals for functions of the normal mean and standard deviation. "
        "Statistical Methods in Medical Research 21, 347",
    )
    EFRON = ("Efron, 1987", "Better bootstrap confidence intervals. JASA 82, 171")
    EFRON_TIBSHIRANI = (
        "Efron and Tibshirani, 1997",
        "Improvements on cross-validation: the .632+ bootstrap method. JASA 92, 548",
    )
    HALL = ("Hall, 1992", "On the removal of skewness by transformation. JRSS B 54, 221")
    HALL_WILSON = ("Hall and Wilson, 1991", "Two guidelines for bootstrap hypothesis testing. Biometrics 47, 757")
    HANLEY_MCNEIL = (
        "Hanley and McNeil, 1982",
        "The meaning and use of the area under a receiver operating characteristic (ROC) curve. Radiology 143, 29",
    )
    HARRELL = (
        "Harrell, Lee and Mark, 1996",
        "Multivariable prognostic models: issues in developing models, evaluating assumptions and adequacy, and "
        "measuring and reducing errors. Statistics in Medicine 15, 361",
    )
    HIGGINS = (
        "Higgins, Thompson and Spiegelhalter, 2009",
        "A re-evaluation of random-effects meta-analysis. JRSS A 172, 137",
    )
    HOLM = (
        "Holm, 1979",
        "A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6, 65",
    )
    KNAPP_HARTUNG = (
        "Knapp and Hartung, 2003",
        "Improved tests for a random effects meta-regression with a single covariate. Statistics in Medicine 22, 2693",
    )
    KORN_GRAUBARD = (
        "Korn and Graubard, 1998",
        "Confidence intervals for proportions with small expected number of positive counts estimated from survey "
        "data. Survey Methodology 24, 193",
    )
    LAM = (
        "Lam, Gopal and Qian, 2023",
        "Confidence intervals for the F1 score: a comparison of four methods. arXiv:2309.14621",
    )
    MERCALDO = (
        "Mercaldo, Lau and Zhou, 2007",
        "Confidence intervals for predictive values with an emphasis to case-control studies. "
        "Statistics in Medicine 26, 2170",
    )
    NADEAU_BENGIO = ("Nadeau and Bengio, 2003", "Inference for the generalization error. Machine Learning 52, 239")
    PAULE_MANDEL = (
        "Paule and Mandel, 1982",
        "Consensus values and weighting factors. Journal of Research of the National Bureau of Standards 87, 377",
    )
    PEDREGOSA = ("Pedregosa et al., 2011", "Scikit-learn: machine learning in Python. JMLR 12, 2825")
    QIN_HOTILOVAC = (
        "Qin and Hotilovac, 2008",
        "Comparison of non-parametric confidence intervals for the area under the ROC curve of a continuous-scale "
        "diagnostic test. Statistical Methods in Medical Research 17, 207",
    )
    SIMEL = (
        "Simel, Samsa and Matchar, 1991",
        "Likelihood ratios with confidence: sample size estimation for diagnostic test studies. "
        "Journal of Clinical Epidemiology 44, 763",
    )
    STONE = ("Stone, 1974", "Cross-validatory choice and assessment of statistical predictions. JRSS B 36, 111")
    STUDENT = ("Student, 1908", "The probable error of a mean. Biometrika 6, 1")
    TANGO = (
        "Tango, 1998",
        "Equivalence test and confidence interval for the difference in proportions for the paired-sample design. "
        "Statistics in Medicine 17, 891",
    )
    TSAMARDINOS = (
        "Tsamardinos, Greasidou and Borboudakis, 2018",
        "Bootstrapping the out-of-sample predictions for efficient and accurate cross-validation. "
        "Machine Learning 107, 1895",
    )
    VICKERS_ELKIN = (
        "Vickers and Elkin, 2006",
        "Decision curve analysis: a novel method for evaluating prediction models. Medical Decision Making 26, 565",
    )
    WILSON = ("Wilson, 1927", "Probable inference, the law of succession, and statistical inference. JASA 22, 209")
