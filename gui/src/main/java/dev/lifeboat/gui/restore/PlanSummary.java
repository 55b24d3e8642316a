package dev.lifeboat.gui.restore;

import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Words;
import java.util.List;

/** The first thing that a plan says: what is replaced, where, and what will be lost. */
record PlanSummary(Tone tone, String headline, String detail) {
    static PlanSummary of(Request request, Preview preview) {
        RestorePlan plan = preview.plan();
        String source = request.source()
                + preview.replay()
                        .map(replay -> " That takes %s.".formatted(ResultText.describe(replay)))
                        .orElse("")
                + (plan.resuming() ? " This restore was interrupted, and carries on where it stopped." : "");
        if (!preview.replaced().isEmpty()) {
            return new PlanSummary(
                    Tone.BAD,
                    "Replaces %s on %s".formatted(names(preview.replaced()), request.target()),
                    request.loss() + "\n" + source);
        }
        List<RestorePlan.Item> appended = plan.objects(RestorePlan.Action.APPEND);
        String where = request.parties().server().isPresent() ? " on " : " in ";
        String what = appended.isEmpty() ? "Creates " + names(plan.objects()) : "Adds rows to " + names(appended);
        return new PlanSummary(
                plan.omissions().isEmpty() ? Tone.GOOD : Tone.INFO,
                what + where + request.target(),
                "Nothing is replaced.\n" + source);
    }

    /** Tables are what people look for. */
    private static String names(List<RestorePlan.Item> items) {
        List<RestorePlan.Item> tables = items.stream()
                .filter(item -> item.kind() == RestorePlan.Kind.TABLE)
                .toList();
        return items.isEmpty()
                ? "the data"
                : Words.some((tables.isEmpty() ? items : tables)
                        .stream().map(RestorePlan.Item::name).toList());
    }
}
