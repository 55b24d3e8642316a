package dev.lifeboat.core.load;

import dev.lifeboat.core.load.plan.RestorePlan;
import java.time.Duration;

/**
 * What a restore did. By the time there is one, the rows are durable and every setting has its original value again.
 *
 * @param tables the tables restored
 * @param rows their rows, those from before a resume included
 * @param otherObjects the sequences, accounts, routines, views, triggers and events created
 * @param verifiedTables the tables that were read back and found equal to the source
 */
public record RestoreReport(
        RestorePlan plan, int tables, long rows, long bytes, int otherObjects, int verifiedTables, Duration elapsed) {
    public RestoreReport withPlan(RestorePlan other) {
        return new RestoreReport(other, tables, rows, bytes, otherObjects, verifiedTables, elapsed);
    }
}
