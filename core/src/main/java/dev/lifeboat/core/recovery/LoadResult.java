package dev.lifeboat.core.recovery;

import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.plan.RestorePlan;
import org.jspecify.annotations.Nullable;

/** What a logical restore planned and did. A dry run has no report. */
public record LoadResult(RestorePlan plan, @Nullable RestoreReport report) {}
