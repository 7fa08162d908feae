import numpy as np
import pytest
from scipy import stats

from markerscope.preparation.chain import Preparation, Prepared
from markerscope.preparation.scale import detect_scale

SAMPLES, GENES = 60, 1500
SECOND = np.arange(SAMPLES) >= SAMPLES // 2


def amounts(genes=GENES, seed=0):
    random = np.random.default_rng(seed)
    return random.lognormal(4, 2, genes) * random.lognormal(0, 0.3, (SAMPLES, genes))


def in_second(factor):
    return np.where(SECOND, factor, 1.0)[:, None]


def reads(expected):
    return np.random.default_rng(1).poisson(expected).astype(float)


def estimated(counts):
    random = np.random.default_rng(2)
    return counts * np.where(
        random.random(counts.shape) < 0.25, 1, random.uniform(0.9, 1.1, counts.shape)
    )


def with_globin(counts):
    counts[:, 0] = counts.sum(axis=1) * in_second(100)[:, 0] // 50
    return counts


def prepare(values, **options):
    return Prepared.of(values, detect_scale(values).scale, **options)


def q_values(prepared):
    logged, usable = prepared.take(), prepared.usable
    q = np.ones(len(usable))
    p = stats.f_oneway(logged[SECOND][:, usable], logged[~SECOND][:, usable]).pvalue
    q[usable] = stats.false_discovery_control(p)
    return q


TECHNICAL = {
    "depth": lambda x: reads(x * in_second(2)),
    "depth in estimated counts": lambda x: estimated(reads(x * in_second(2))),
    "depth in log2 counts": lambda x: np.log2(reads(x * in_second(2)) + 1).round(3),
    "depth in log10 counts": lambda x: np.log10(reads(x * in_second(2)) + 1).round(4),
    "depth in logged estimates": lambda x: np.log2(estimated(reads(x * in_second(2))) + 1),
    "one abundant gene": lambda x: with_globin(reads(x)),
    "brighter arrays": lambda x: x * in_second(1.5),
    "brighter log arrays": lambda x: np.log2(x * in_second(1.5)),
    "brighter arrays with a floor": lambda x: np.clip(x * in_second(1.5), 20, 3000),
    "brighter log arrays with a floor": lambda x: np.log2(np.clip(x * in_second(1.5), 20, 3000)),
    "brighter arrays with negatives": lambda x: (x - 30 * np.sin(x * 1e3)) * in_second(1.5),
}


@pytest.mark.parametrize("case", TECHNICAL)
def test_a_technical_difference_goes_and_a_real_one_stays(case):
    levels = amounts()
    real = 1 + np.flatnonzero(np.abs(np.log(levels.mean(axis=0)[1:] / 200)) < 0.5)[:10]
    levels[:, real] *= in_second(2)
    found = np.flatnonzero(q_values(prepare(TECHNICAL[case](levels)))[1:] < 0.01) + 1
    assert set(real) <= set(found)
    assert len(found) <= len(real) + 1


def test_factors_are_the_size_factors_of_deseq():
    counts = reads((amounts(200) + 50) * np.linspace(1, 4, SAMPLES)[:, None])
    size_factors = np.exp(np.median(np.log(counts / stats.gmean(counts)), axis=1))
    product = prepare(counts).factors * size_factors
    np.testing.assert_allclose(product, product[0], rtol=1e-5)


@pytest.mark.parametrize("case", TECHNICAL)
def test_held_out_samples_have_no_say_and_each_is_treated_alone(case):
    values, training = TECHNICAL[case](amounts()), np.arange(10, 50)
    scale = detect_scale(values).scale
    fitted = Prepared.of(values, scale, training)
    spoiled = values.copy()
    spoiled[:10], spoiled[50:, ::2] = spoiled[:10, ::-1], np.nan
    saved = Prepared.of(spoiled, scale, training).preparation.model_dump_json()
    assert saved == fitted.preparation.model_dump_json()
    reopened = Preparation.model_validate_json(saved)
    np.testing.assert_allclose(reopened.apply(values[3:4]), fitted.take()[3:4], atol=1e-12)


def test_the_order_of_samples_and_genes_changes_nothing():
    values = reads(amounts())
    turned = prepare(np.ascontiguousarray(values[::-1, ::-1])).take()
    np.testing.assert_array_equal(turned[::-1, ::-1], prepare(values).take())


def test_the_papers_protocol_takes_values_as_read():
    values = amounts() * in_second(1.5)
    np.testing.assert_array_equal(prepare(values, as_read=True).take(), values)
    counts = np.array([[1.0, 3.0, np.nan], [2.0, 2.0, 0.0]])
    expected = np.log2([[250_001, 750_001, np.nan], [500_001, 500_001, 1]])
    np.testing.assert_allclose(Prepared.of(counts, "counts", as_read=True).take(), expected)


@pytest.mark.parametrize(
    ("scale", "given", "logged"),
    [("linear", [0, 7], [0, 3]), ("signed", [-500, 96], [5, 7]), ("ct", [20, 31.5], [20, 8.5])],
)
def test_logarithms_by_hand(scale, given, logged):
    assert Preparation(scale=scale).apply(np.array([given], float)).tolist() == [logged]


def test_a_targeted_set_keeps_a_change_in_most_of_its_genes():
    values = np.log2(amounts(40))
    values[SECOND, :30] += 2
    np.testing.assert_array_equal(prepare(values).take(), values)


def test_a_set_larger_than_a_plate_is_normalised():
    assert (q_values(prepare(np.log2(amounts(150) * in_second(1.5)))) > 0.05).all()


def test_a_targeted_set_is_normalised_to_its_housekeeping_genes():
    symbols = [*(f"G{number}" for number in range(37)), "ACTB", "Gapdh", "TBP"]
    levels = amounts(40) + 100
    levels[:, :30] *= in_second(4)
    logged = prepare(reads(levels * in_second(3)), symbols=symbols).take()
    changes = logged[SECOND].mean(axis=0) - logged[~SECOND].mean(axis=0)
    np.testing.assert_allclose(changes, [2] * 30 + [0] * 10, atol=0.35)


def test_a_constant_gene_is_unusable_although_normalising_moves_it():
    values = np.log2(amounts() * in_second(1.5))
    values[:, 7] = 5
    assert list(np.flatnonzero(~prepare(values).usable)) == [7]


def test_the_low_count_filter_asks_for_ten_reads_in_a_tenth_of_the_samples():
    counts = np.tile(np.full(GENES, 2000.0), (SAMPLES, 1))
    counts[:, :3] = 0
    counts[:5, 0] = counts[:6, 1] = 11
    counts[:30, 2] = 9
    assert list(Prepared.of(counts, "counts").usable[:3]) == [False, True, False]
    assert list(Prepared.of(counts, "counts", smallest_class=4).usable[:3]) == [True, True, False]


@pytest.mark.parametrize("blank", [np.nan, 0.0])
def test_values_below_detection_keep_their_information(blank):
    values = amounts() * 1e6 + 1e4
    values[np.random.default_rng(3).random(values.shape) < 0.02] = blank
    values[SECOND, :5] = blank
    prepared = Prepared.of(values, "linear")
    logged = prepared.take()
    assert (logged[SECOND, :5].max(axis=0) <= logged[~SECOND, :5].min(axis=0)).all()
    assert (logged[SECOND, :5].mean(axis=0) < logged[~SECOND, :5].mean(axis=0) - 0.5).all()
    assert list(np.flatnonzero(np.isfinite(prepared.preparation.floors))) == [0, 1, 2, 3, 4]
    assert np.isnan(logged[:, 5:]).mean() == pytest.approx(0.02, abs=0.003)


def test_an_abundant_gene_that_is_switched_off_falls_to_the_limit_of_the_assay():
    values = np.log2(amounts())[24:36]
    gene = values.mean(axis=0).argmax()
    values[6:, gene] = np.nan
    logged = Prepared.of(values, "log").take()
    assert (logged[6:, gene] < np.quantile(logged, 0.1)).all()


def test_an_undetermined_ct_is_lower_than_any_other():
    cycles = 33 - np.log2(amounts(96))
    cycles[cycles > 31] = np.nan
    prepared = prepare(cycles)
    assert prepared.preparation.scale == "ct"
    gene = np.flatnonzero(np.isnan(cycles).sum(axis=0) % SAMPLES)[0]
    levels, lost = prepared.take()[:, gene], np.isnan(cycles[:, gene])
    assert levels[lost].max() < levels[~lost].min()
    np.testing.assert_allclose(levels[~lost], 40 - cycles[~lost, gene])


@pytest.mark.parametrize("seed", range(5))
def test_the_reference_genes_are_the_upper_half_by_mean_then_by_highest_value(seed):
    random = np.random.default_rng(seed)
    counts = 1.0 + random.poisson(random.uniform(5, 50, 1000), (4, 1000))  # many equal means
    rising = np.lexsort((counts.max(axis=0), counts.mean(axis=0)))
    rising = rising[np.ptp(counts, axis=0)[rising] > 0]
    normalisation = Prepared.of(counts, "counts").preparation.normalisation
    assert list(normalisation.columns) == list(rising[len(rising) // 2 :])
