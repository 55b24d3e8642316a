package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A backup without its tables and sequences, for a restore of only accounts or some kinds of stored code. */
public final class SomeKinds implements RestoreSource {
    private final RestoreSource whole;
    private final Set<RestorePlan.Kind> kinds;
    private final Outline outline;

    /** All stored code stays in the outline, since the policy judges one object by the others. */
    public SomeKinds(RestoreSource whole, Set<RestorePlan.Kind> kinds) {
        this.whole = whole;
        this.kinds = new TreeSet<>(kinds);
        Outline full = whole.outline();
        Catalog all = full.objects();
        Set<String> homes = StoredObject.of(all).stream()
                .filter(code -> kinds.contains(code.kind()))
                .map(code -> code.name().schema())
                .collect(Collectors.toSet());
        Catalog objects = new Catalog(
                all.schemas().stream()
                        .filter(schema -> homes.contains(schema.name()))
                        .toList(),
                List.of(),
                List.of(),
                all.routines(),
                all.views(),
                all.triggers(),
                all.events(),
                all.accounts());
        this.outline = new Outline(
                objects,
                List.of(),
                0,
                full.serverVersion(),
                null,
                full.omissions().stream().filter(this::concerns).toList());
    }

    @Override
    public String description() {
        return whole.description();
    }

    @Override
    public String identity() {
        return whole.identity() + " " + kinds;
    }

    @Override
    public Selection selection() {
        return whole.selection();
    }

    @Override
    public Outline outline() {
        return outline;
    }

    @Override
    public Optional<ServerEnvironment> environment() {
        return whole.environment();
    }

    /** The definitions were checked as they were read. */
    @Override
    public void verify(Job job) {}

    private boolean concerns(Event.Omission omission) {
        String object = omission.object().replaceFirst("^(function|procedure|package|library)", "routine");
        return kinds.stream().anyMatch(kind -> object.startsWith(kind.noun()))
                || (object.matches("(?s)(other )?schema.*") && !kinds.equals(Set.of(RestorePlan.Kind.ACCOUNT)));
    }
}
