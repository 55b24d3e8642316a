package dev.lifeboat.gui.home;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.operations.Status;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** How one series stands, as a word, a colour and the reason. */
record Health(Tone tone, String verdict, String reason) {
    /** For a series whose profile sets no limit: a nightly job has then missed a night. */
    private static final Duration STALE = Duration.ofDays(2);

    private static final int REASONS_SHOWN = 3;

    /** {@code limited} says whether {@code status} has held the series to an age. */
    static Health of(Status.Line line, boolean limited, Instant now) {
        if (!line.healthy()) {
            return new Health(Tone.BAD, "At risk", Words.bullets(line.problems(), REASONS_SHOWN));
        }
        if (!line.omissions().isEmpty()) {
            return new Health(
                    Tone.CAUTION,
                    "Not whole",
                    Words.bullets(line.omissions().stream().map(Words::omission).toList(), REASONS_SHOWN));
        }
        Duration age = Duration.between(requireNonNull(line.lastBackup()), now);
        if (!limited && age.compareTo(STALE) > 0) {
            return new Health(
                    Tone.CAUTION,
                    "Old",
                    "There has been no backup for %s. Has its job stopped?".formatted(Times.span(age)));
        }
        return line.lastProven() == null
                ? new Health(
                        Tone.CAUTION,
                        "Not proven",
                        "None of its backups has been restored as a test. “Prove now” does that on a private server.")
                : new Health(Tone.GOOD, "Safe", "");
    }

    /** All the series together. {@code unread} repositories could not be looked at. */
    static Health overall(List<Health> all, int unread) {
        Tone worst =
                all.stream().map(Health::tone).max(Comparator.naturalOrder()).orElse(Tone.INFO);
        long troubled =
                all.stream().filter(health -> health.tone() != Tone.GOOD).count();
        String unknown = unread == 0
                ? ""
                : "Nothing is known yet of %d %s.".formatted(unread, unread == 1 ? "repository" : "repositories");
        if (troubled > 0) {
            String subject = all.size() == 1
                    ? "Your backups need"
                    : "%d of %d series %s".formatted(troubled, all.size(), troubled == 1 ? "needs" : "need");
            return new Health(worst, subject + " attention", unknown);
        }
        return unread > 0
                ? new Health(Tone.INFO, unknown, "")
                : new Health(
                        Tone.GOOD,
                        "You are safe",
                        "Every series has a recent backup, and has been restored as a test.");
    }
}
