"""SIMULATED verbal autopsies, shaped by summary figures of the PHMRC adults. No row is a real death."""

from typing import Any

import numpy as np
import pandas as pd

from helpers.data.autopsy_codebook import UNKNOWN_AGE, WORD_PREFIX

# Deaths from stroke, diabetes and the rest; mean counted words; share with no narrative; habits of speech.
_SITES: dict[str, tuple[Any, ...]] = {
    "AP": (125, 88, 1341, 16, 0.27, "suffering private expired referred problem"),
    "Bohol": (159, 67, 930, 33, 0.04, "brought difficulty oxygen medicines experienced"),
    "Dar": (100, 58, 1538, 5, 0.01, "client thanked service certificate misplaced"),
    "Mexico": (121, 103, 1267, 11, 0.14, "interview informant lady comments smoothly"),
    "Pemba": (0, 31, 233, 6, 0.02, "respondent explained according caused"),
    "UP": (101, 47, 1271, 16, 0.03, "deceased treatment condition cured"),
}
# Deaths; mean and standard deviation of age; share female; words that the cause makes likelier.
_CAUSES = {
    "Stroke": (606, 62, 15, 0.47, "paralysis stroke scan brain unconscious pressure attack hand headache"),
    "Diabetes": (394, 55, 15, 0.46, "sugar diabetes wound leg kidney urine infection"),
    "AIDS": (491, 38, 9, 0.42, "fever weak loss tuberculosis"),
    "Acute Myocardial Infarction": (378, 64, 13, 0.43, "heart attack chest pressure sugar"),
    "Asthma": (40, 60, 17, 0.52, "asthma breathing cough"),
    "Bite of Venomous Animal": (66, 35, 19, 0.42, "leg swelling suddenly"),
    "Breast Cancer": (185, 53, 15, 1.00, "cancer operation chest"),
    "COPD": (165, 67, 14, 0.37, "lungs breathing cough asthma"),
    "Cervical Cancer": (149, 53, 13, 1.00, "cancer bleeding abdomen"),
    "Cirrhosis": (301, 50, 13, 0.24, "liver drink jaundice stomach"),
    "Colorectal Cancer": (94, 56, 17, 0.43, "cancer stomach operation"),
    "Diarrhea/Dysentery": (220, 50, 22, 0.45, "vomiting stomach water weak"),
    "Drowning": (106, 28, 15, 0.24, "water accident"),
    "Epilepsy": (47, 41, 19, 0.38, "attack unconscious fell"),
    "Esophageal Cancer": (39, 59, 15, 0.38, "cancer food neck"),
    "Falls": (163, 47, 21, 0.20, "fell head brain scan"),
    "Fires": (118, 33, 17, 0.49, "body accident wound"),
    "Homicide": (164, 34, 14, 0.19, "head wound bleeding"),
    "Leukemia/Lymphomas": (147, 44, 20, 0.44, "cancer blood fever"),
    "Lung Cancer": (85, 60, 15, 0.24, "cancer lungs cough"),
    "Malaria": (99, 40, 17, 0.46, "fever headache vomiting"),
    "Maternal": (461, 28, 7, 1.00, "pregnant child bleeding operation"),
    "Other Cardiovascular Diseases": (406, 54, 20, 0.52, "heart breathing swelling pressure"),
    "Other Infectious Diseases": (260, 40, 19, 0.43, "fever infection headache"),
    "Other Injuries": (102, 36, 17, 0.20, "accident head fell"),
    "Other Non-communicable Diseases": (595, 51, 19, 0.43, "stomach pain operation vomiting"),
    "Pneumonia": (515, 53, 22, 0.43, "pneumonia cough fever breathing lungs"),
    "Poisonings": (84, 35, 17, 0.35, "drink vomiting unconscious"),
    "Prostate Cancer": (45, 68, 11, 0.00, "cancer urine operation"),
    "Renal Failure": (399, 50, 20, 0.35, "kidney urine swelling diabetes"),
    "Road Traffic": (198, 38, 19, 0.20, "accident head bleeding"),
    "Stomach Cancer": (60, 57, 14, 0.53, "cancer stomach vomiting"),
    "Suicide": (123, 32, 15, 0.46, "drink house neck"),
    "TB": (275, 42, 17, 0.37, "tuberculosis cough fever"),
}
_EVERYDAY = (
    "died death said hospital days doctor blood took day went admitted time pain told body suffered years "
    "months given home started taken ago later came health gave high month year check mother felt week "
    "patient immediately husband stopped know treated severe left morning family asked right able lost "
    "disease care good sick hours happened illness father night medical son house nurses place stayed wife "
    "eat tests result mouth eyes low daughter normal brother face work evening talk cold feet sister old"
)
_OF_OLD_AGE = ["years", "old", "father", "son", "daughter"]
# The shares of a narrative's words that come from its cause and from its site's habits of speech.
_FROM_CAUSE, _FROM_SITE = 0.08, 0.2


def simulate() -> pd.DataFrame:
    rng = np.random.RandomState(2018)
    sites, causes = _sites_and_causes(rng)
    age, spread, female = np.array([_CAUSES[cause][1:4] for cause in causes]).T
    ages = np.clip(rng.normal(age, spread), 12, 102).round()
    words = _word_counts(sites, causes, ages, rng)
    ages[rng.choice(np.flatnonzero(sites == "Dar"), 118, replace=False)] = UNKNOWN_AGE
    ages[rng.choice(np.flatnonzero(ages != UNKNOWN_AGE), 16, replace=False)] = np.nan
    sexes = pd.Series(np.where(rng.rand(len(causes)) < female, "Female", "Male").tolist())
    sexes[rng.choice(len(sexes), 10, replace=False)] = np.nan
    people = {"site": sites.tolist(), "gs_text34": causes.tolist(), "sex": sexes, "age_years": ages}
    return pd.DataFrame(people).join(words)


def _sites_and_causes(rng: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    names = list(_CAUSES)
    others = rng.permutation(np.repeat(names[2:], [_CAUSES[name][0] for name in names[2:]]))
    causes = np.concatenate([np.repeat(names[:2], [_CAUSES[name][0] for name in names[:2]]), others])
    sites = np.concatenate(
        [np.repeat(list(_SITES), [site[group] for site in _SITES.values()]) for group in range(3)]
    )
    order = rng.permutation(len(causes))
    return sites[order], causes[order]


def _word_counts(
    sites: np.ndarray, causes: np.ndarray, ages: np.ndarray, rng: np.random.RandomState
) -> pd.DataFrame:
    texts = [_EVERYDAY, *(entry[-1] for entry in (*_SITES.values(), *_CAUSES.values()))]
    vocabulary = sorted(set(" ".join(texts).split()))

    def shares(text: str) -> np.ndarray:
        """Zipf-like: the earlier a word is listed, the commoner it is."""
        weights = {word: 1 / (rank + 5) for rank, word in enumerate(text.split())}
        return np.array([weights.get(word, 0) for word in vocabulary]) / sum(weights.values())

    of_cause = {cause: shares(entry[-1]) for cause, entry in _CAUSES.items()}
    of_site = {site: shares(entry[-1]) for site, entry in _SITES.items()}
    # Any narrative may use any word, so that none gives its cause or its site away.
    symptoms, habits = (np.mean(list(groups.values()), axis=0) for groups in (of_cause, of_site))
    anyone = 0.785 * shares(_EVERYDAY) + 0.2 * symptoms + 0.015 * habits
    rates = (
        _FROM_CAUSE * np.array([of_cause[cause] for cause in causes])
        + _FROM_SITE * np.array([of_site[site] for site in sites])
        + (1 - _FROM_CAUSE - _FROM_SITE) * anyone
    )
    rates[:, np.isin(vocabulary, _OF_OLD_AGE)] *= (ages[:, None] / 50) ** 2
    mean_length, silent = np.array([_SITES[site][3:5] for site in sites]).T
    lengths = rng.gamma(2.5, mean_length / (1 - silent) / 2.5) * (rng.rand(len(sites)) >= silent)
    counts = rng.poisson(rates * lengths[:, None]).astype(np.int64)
    return pd.DataFrame(counts, columns=[WORD_PREFIX + word for word in vocabulary])
