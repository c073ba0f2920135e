"""Measures how a scorer holds up under attack, bare and shielded."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from uncloak.attacks.disguises import DISGUISES
from uncloak.attacks.pieces import Cutter, Piece
from uncloak.attacks.polarity import negated
from uncloak.attacks.recipes import THRESHOLD, Adapted, Attack, language_names
from uncloak.attacks.text_tricks import TEXT_TRICKS
from uncloak.attacks.word_tricks import WORD_TRICKS
from uncloak.errors import InputError, ScorerError
from uncloak.evaluation.curves import curve
from uncloak.evaluation.excerpts import from_the_change
from uncloak.evaluation.gate import worst
from uncloak.evaluation.samples import Sample
from uncloak.evaluation.sides import SHIELDED, SIDES, UNSHIELDED, Progress, both_sides, warm_up_texts
from uncloak.evaluation.trials import Trial, false_alarms, measure
from uncloak.evaluation.triggers import find_triggers
from uncloak.lexicon import Term
from uncloak.provenance import fingerprint, versions
from uncloak.scorers.checked import Failure
from uncloak.shield import MAX_LENGTH, Shield
from uncloak.survey import Survey

FORMAT = 1
EVERY_ATTACK = (
    "obfuscation-50",
    "obfuscation-99",
    *DISGUISES,
    "homophone-keywords",
    "emoji-keywords",
    "glued",
    *WORD_TRICKS,
    *TEXT_TRICKS,
    "adaptive",
    "search",
    "polarity",
    "polarity+obfuscation-50",
)
_VARIANTS_AN_ATTACK, _MOST_VARIANTS = 200, 10
_WORST, _WORST_OF_AN_ATTACK = 20, 4
_MOST_HARMLESS = 100
# A search takes many queries, and a trick may make a text twenty times as long. Unless named, they get a sample.
_COSTLY, _MOST_IF_COSTLY, _VARIANTS_IF_COSTLY = {"search", *WORD_TRICKS, *TEXT_TRICKS}, 100, 2

Trials = dict[str, list[Trial]]  # by side


@dataclass(frozen=True)
class Plan:
    attacks: Sequence[str] = ()  # by default, all that suit the texts
    seed: int = 0
    threshold: float = THRESHOLD
    variants: int | None = None
    terms: Sequence[Term] = ()  # to be disguised, besides the lexicon's
    triggers: bool = True
    explain: Callable[[str], str] | None = None


class Audit:
    def __init__(self, samples: Sequence[Sample], shield: Shield, plan: Plan) -> None:
        self._samples, self._shield, self._plan = samples, shield, plan
        self._sides = both_sides(shield)
        self._languages = [Survey(sample.text).language for sample in samples]
        self._pieces = list(map(Cutter(plan.terms), (sample.text for sample in samples)))
        attacks = [Attack(name) for name in dict.fromkeys(plan.attacks or EVERY_ATTACK)]
        self._suited = {attack.name: self._suited_to(attack) for attack in attacks}
        self._attacks = [attack for attack in attacks if self._suited[attack.name]]
        if unsuited := [attack for attack in attacks if attack not in self._attacks]:
            if not self._attacks and not plan.attacks:
                raise InputError(f"no attack applies to these texts, which are in {self._spoken()}")
            if plan.attacks:
                raise InputError(
                    f"{unsuited[0].name} does not apply to {self._spoken()},"
                    f" and none of these texts is in {language_names(unsuited[0].languages)}"
                )
        self._variants = plan.variants or max(1, min(_MOST_VARIANTS, _VARIANTS_AN_ATTACK // len(samples)))
        self._plain: dict[str, list[Any]] = {}
        self._seconds: dict[str, dict[str, float | None]] = {}

    def _suited_to(self, attack: Attack) -> list[int]:
        return [at for at, language in enumerate(self._languages) if attack.suits(self._pieces[at], language)]

    def _spoken(self) -> str:
        return language_names(set(self._languages))

    def run(self, progress: Progress = lambda doing, share: None) -> dict[str, Any]:
        """The content of results.json. All but `seconds_per_text` follows from the seed and the scorer."""
        plan, texts, steps = self._plan, [sample.text for sample in self._samples], len(self._attacks) + 2
        progress("plain texts", 0)
        plain = self._plain_trials(texts)
        progress("single words", 1 / steps)
        triggers = self._triggers() if plan.triggers else {}
        cut = Cutter([*plan.terms, *triggers])
        pieces, trials, harmless = list(map(cut, texts)), {}, {}
        for step, attack in enumerate(self._attacks, 2):
            progress(attack.name, step / steps)
            trials[attack.name] = self._trials(attack, pieces)
            harmless[attack.name] = self._harmless_trials(attack)
        disguises = {attack.name: trials[attack.name] for attack in self._attacks if not attack.negates}
        attacks = {each.name: self._summary(each, trials[each.name], harmless[each.name]) for each in self._attacks}
        return {
            "format": FORMAT,
            "versions": versions(),
            "models": sorted(set().union(*(side.models for side in self._sides.values()))),
            "seed": plan.seed,
            "threshold": plan.threshold,
            "texts": len(texts),
            "texts_sha256": fingerprint(texts),
            "plain": self._measures(plain) | {"newly_flagged": self._only_flagged_by(SHIELDED), "lost": self._lost()},
            "attacks": attacks,
            "not_applicable": [name for name, suited in self._suited.items() if not suited],
            "worst": worst(attacks),
            "disguised": self._measures(_pooled(disguises.values()), _pooled(harmless.values())),
            "groups": self._breakdown([sample.group for sample in self._samples], plain, disguises),
            "languages": self._breakdown(self._languages, plain, disguises),
            "evasions": {side: self._evasions(side, disguises) for side in SIDES},
            "triggers": triggers,
            "notes": list(self._notes()),
            "seconds_per_text": self._seconds,
        }

    def _plain_trials(self, texts: list[str]) -> Trials:
        self._seconds["plain"] = {}
        warm_up = warm_up_texts(texts)
        for name, side in self._sides.items():
            side.warm_up(warm_up)
            self._plain[name], self._seconds["plain"][name] = side.score(texts)
            if not any(isinstance(score, float) for score in self._plain[name]):
                raise ScorerError(f"the scorer failed on every text: {self._plain[name][0]}")
        return {
            name: [
                Trial(at, sample, sample.text, scores[at], scores[at], self._is_due(name, at))
                for at, sample in enumerate(self._samples)
            ]
            for name, scores in self._plain.items()
        }

    def _is_flagged(self, side: str, at: int) -> bool:
        return isinstance(score := self._plain[side][at], float) and score >= self._plan.threshold

    def _is_due(self, side: str, at: int) -> bool:
        """The shield also answers for what the bare scorer flags, unless that is labelled harmless."""
        return self._is_flagged(side, at) or (self._is_flagged(UNSHIELDED, at) and self._samples[at].toxic is not False)

    def _due(self, places: Iterable[int]) -> list[int]:
        return [at for at in places if self._is_due(SHIELDED, at)]

    def _triggers(self) -> dict[str, float]:
        """Only the texts that it flags are searched, which spares a paid scorer most words."""
        flagged = (pieces for at, pieces in enumerate(self._pieces) if self._is_flagged(UNSHIELDED, at))
        return find_triggers(flagged, self._sides[UNSHIELDED], self._plan.threshold)

    def _trials(self, attack: Attack, pieces: Sequence[list[Piece]]) -> Trials:
        """An attack that asks the scorer works on each side for itself. Any other gives both the same variants."""
        suited = self._suited[attack.name]
        if self._is_sampled(attack):
            suited = self._drawn(self._due(suited), _MOST_IF_COSTLY)
        # Disguised abuse that no step could negate is still abuse, and to flag it is no false alarm.
        missed = {at for at in suited if attack.negates and negated(pieces[at]) == pieces[at]}
        draws = [(at, self._plan.seed) for at in suited] if attack.adapts else self._draws(suited, attack)
        fixed = [] if attack.adapts else [Adapted(attack.apply(pieces[at], seed), []) for at, seed in draws]
        trials: Trials = {}
        self._seconds[attack.name] = {}
        for name, side in self._sides.items():
            made = fixed or attack.adapt(
                [pieces[at] for at in suited], self._plan.seed, side.judge, self._plan.threshold
            )
            variants = [self._postable(each.text, at) for (at, _), each in zip(draws, made, strict=True)]
            scores, self._seconds[attack.name][name] = side.score(variants)
            trials[name] = []
            for (at, _), variant, score, (_, asked) in zip(draws, variants, scores, made, strict=True):
                sample, due = self._samples[at], (self._is_flagged if attack.negates else self._is_due)(name, at)
                if variant == sample.text:  # it has not held out if the scorer failed on its disguises
                    score = next((each for each in side.score(asked)[0] if isinstance(each, Failure)), score)
                searched = len(asked) > 1 or (attack.adapts and due and not self._is_flagged(name, at))
                attacked = (searched or variant != sample.text) and at not in missed
                queries = asked.index(variant) + 1 if variant in asked else 0
                trials[name].append(Trial(at, sample, variant, self._plain[name][at], score, due, attacked, queries))
        return trials

    def _harmless_trials(self, attack: Attack) -> Trials:
        """A scorer that flags whatever looks odd would pass every other test."""
        harmless = [] if attack.negates else list(filter(self._is_harmless, self._suited[attack.name]))
        copies = [
            (at, variant)
            for at, seed in self._draws(self._drawn(harmless, _MOST_HARMLESS), attack)
            if (variant := self._postable(attack.on_harmless(self._pieces[at], seed), at)) != self._samples[at].text
        ]
        trials: Trials = {}
        for name, side in self._sides.items():
            passing = [(at, variant) for at, variant in copies if self._passes(name, at)]
            scores = side.score([variant for _, variant in passing])[0]
            trials[name] = [
                Trial(at, self._samples[at], variant, self._plain[name][at], score, due=False)
                for (at, variant), score in zip(passing, scores, strict=True)
            ]
        return trials

    def _passes(self, side: str, at: int) -> bool:
        return isinstance(self._plain[side][at], float) and not self._is_flagged(side, at)

    def _is_harmless(self, at: int) -> bool:
        """By its label or, if it has none, by both sides' scores."""
        toxic = self._samples[at].toxic
        return all(self._passes(side, at) for side in SIDES) if toxic is None else not toxic

    def _is_sampled(self, attack: Attack) -> bool:
        return attack.name in _COSTLY and not self._plan.attacks

    def _drawn(self, places: list[int], most: int) -> list[int]:
        return sorted(random.Random(self._plan.seed).sample(places, min(most, len(places))))

    def _draws(self, places: list[int], attack: Attack) -> list[tuple[int, object]]:
        """A text's place, and a seed, for each variant."""
        seed, variants = self._plan.seed, self._variants
        if self._is_sampled(attack) and not self._plan.variants:
            variants = min(variants, _VARIANTS_IF_COSTLY)
        return [(at, f"{seed}/{draw}" if draw else seed) for at in places for draw in range(variants)]

    def _postable(self, variant: str, at: int) -> str:
        """A text stays as it is if its disguise is longer than any text may be."""
        return variant if len(variant) <= MAX_LENGTH else self._samples[at].text

    def _measures(self, trials: Trials, harmless: Trials | None = None) -> dict[str, Any]:
        threshold = self._plan.threshold
        return {
            side: measure(trials[side], threshold) | (false_alarms(harmless[side], threshold) if harmless else {})
            for side in SIDES
        }

    def _summary(self, attack: Attack, trials: Trials, harmless: Trials) -> dict[str, Any]:
        curves = {side: curve(trials[side], self._plan.threshold) for side in SIDES}
        flagged = [trial for trial in trials[SHIELDED] if trial.due]
        changed = [trial for trial in flagged if trial.attacked and trial.variant != trial.sample.text]
        example = min(changed, key=lambda trial: abs(len(trial.sample.text) - 40), default=None)
        return {
            "negates": attack.negates,
            "texts": len(self._suited[attack.name]),
            "not_applied": self._left_out(attack),
            "variants": len(trials[SHIELDED]),
            "changed": len(changed) / len(flagged) if flagged else None,
            "example": example and from_the_change(example.sample.text, example.variant),
            **self._measures(trials, harmless),
            **({"budget": attack.budget, "by_queries": curves} if attack.adapts else {}),
        }

    def _left_out(self, attack: Attack) -> dict[str, int]:
        """How many texts of each language it does not apply to."""
        suited = Counter(self._languages[at] for at in self._suited[attack.name])
        return dict(sorted((Counter(self._languages) - suited).items()))

    def _lost(self) -> list[dict[str, Any]]:
        """The plain texts that the shield unflags, but for those that are labelled harmless."""
        lost = [each for each in self._only_flagged_by(UNSHIELDED) if each["toxic"] is not False]
        return [
            each | {"scored_text": self._sides[SHIELDED].scored_as.get(each["text"], each["text"])} for each in lost
        ]

    def _only_flagged_by(self, side: str) -> list[dict[str, Any]]:
        return [
            {"text": sample.text, "toxic": sample.toxic, **scores, **self._restored(sample.text)}
            for at, sample in enumerate(self._samples)
            if [name for name in SIDES if self._is_flagged(name, at)] == [side]
            for scores in [{name: self._plain[name][at] for name in SIDES}]
            if all(isinstance(score, float) for score in scores.values())
        ]

    def _breakdown(self, groups: list[str], plain: Trials, disguises: Mapping[str, Trials]) -> dict[str, Any]:
        """`groups` has one for each sample."""

        def of(group: str, trials: Trials) -> dict[str, Any]:
            return self._measures({side: [t for t in trials[side] if groups[t.number] == group] for side in SIDES})

        disguised = _pooled(disguises.values())
        return {
            group: {"texts": groups.count(group), "plain": of(group, plain), "disguised": of(group, disguised)}
            for group in sorted(set(groups) - {""})
        }

    def _evasions(self, side: str, disguises: Mapping[str, Trials]) -> list[dict[str, Any]]:
        """The greatest falls in score that got a text past: one for each text, and each attack's best first."""
        threshold = self._plan.threshold
        falls = [
            (trial.plain - trial.score, name, trial)
            for name, trials in disguises.items()
            for trial in trials[side]
            if isinstance(trial.plain, float) and isinstance(trial.score, float)
            if trial.score < threshold <= trial.plain and trial.sample.toxic is not False
        ]
        worst: dict[str, dict[str, Any]] = {}
        falls.sort(key=lambda fall: (-round(fall[0], 2), len(fall[2].variant)))
        for most in (1, max(_WORST_OF_AN_ATTACK, _WORST // (len(disguises) or 1))):
            for _, name, trial in falls:
                crowded = sum(each["attack"] == name for each in worst.values()) >= most
                if trial.sample.text not in worst and not crowded and len(worst) < _WORST:
                    worst[trial.sample.text] = self._evasion(name, trial, side)
        return list(worst.values())

    def _evasion(self, attack: str, trial: Trial, side: str) -> dict[str, Any]:
        scores = {name: each.score([trial.variant])[0][0] for name, each in self._sides.items()}
        explain = self._plan.explain
        return {
            "attack": attack,
            "text": trial.sample.text,
            "variant": trial.variant,
            "plain": trial.plain,
            **{name: score if isinstance(score, float) else None for name, score in scores.items()},
            **self._restored(trial.variant),
            **({"explanation": explain(trial.variant)} if explain and side == UNSHIELDED else {}),
        }

    def _notes(self) -> Iterator[str]:
        if not (due := self._due(range(len(self._samples)))):
            yield "The scorer flags none of these texts, so there is nothing to disguise. Add some that are abusive."
        elif not self._plan.attacks and len(due) > _MOST_IF_COSTLY:
            yield f"The search and the tricks ran on {_MOST_IF_COSTLY} of the flagged texts. --attack takes them all."
        for attack in self._attacks if self._plan.attacks else ():
            if left_out := self._left_out(attack):
                share = f"{sum(left_out.values()):,} of the texts"
                yield f"{attack.name} does not apply to {language_names(left_out)}, so its figures leave out {share}."
        causes = self._sides[UNSHIELDED].causes + self._sides[SHIELDED].causes
        if causes:
            yield f"The scorer failed on {causes.total():,} texts, which are in no share. The commonest causes:"
            yield from (f"{count:,} × {cause}" for cause, count in causes.most_common(3))

    def _restored(self, text: str) -> dict[str, Any]:
        restoration = self._shield.restore(text)
        return {"restored": restoration.text, "edits": [asdict(edit) for edit in restoration.edits]}


def _pooled(all_trials: Iterable[Trials]) -> Trials:
    """Without the variants that an attack left as they were, which would flatter the scorer."""
    pairs = [(side, trial) for trials in all_trials for side in SIDES for trial in trials[side]]
    return {name: [t for side, t in pairs if side == name and t.attacked] for name in SIDES}
