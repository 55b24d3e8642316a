package dev.lifeboat.core.dump;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.base.Splitter;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules by which a replica passes over some of its sources' changes, which its backups and its log then lack. */
public record ReplicaFilters(List<Channel> channels) {
    private static final String DO_DB = "replicate_do_db";
    private static final String IGNORE_DB = "replicate_ignore_db";
    private static final String DO_TABLE = "replicate_do_table";
    private static final String IGNORE_TABLE = "replicate_ignore_table";
    private static final String WILD_DO = "replicate_wild_do_table";
    private static final String WILD_IGNORE = "replicate_wild_ignore_table";
    private static final List<String> BY_DOMAIN = List.of("replicate_do_domain_ids", "replicate_ignore_domain_ids");
    private static final List<String> ALL = Stream.concat(
                    Stream.of(DO_DB, IGNORE_DB, DO_TABLE, IGNORE_TABLE, WILD_DO, WILD_IGNORE), BY_DOMAIN.stream())
            .toList();

    /** No schema or table can have this name, so it stands for any that only the source has. */
    private static final String ANY = "\0";

    /** The filters for one source, by their names, without the empty ones. */
    public record Channel(Map<String, String> filters) {
        List<String> rules(String filter) {
            return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(filters.getOrDefault(filter, ""));
        }

        /** Whether a rule rules the table out by name. As on the server, a rule to do so comes before one to ignore. */
        boolean ignores(ObjectName table) {
            String name = table.schema() + "." + table.name();
            return BY_DOMAIN.stream().anyMatch(filters::containsKey)
                    || (!filters.containsKey(DO_DB) && rules(IGNORE_DB).contains(table.schema()))
                    || (!rules(DO_TABLE).contains(name)
                            && (rules(IGNORE_TABLE).contains(name)
                                    || (!matches(WILD_DO, name) && matches(WILD_IGNORE, name))));
        }

        /** Whether it is among those that the replica asks for, which with no such rule are all. */
        boolean asksFor(ObjectName table) {
            String name = table.schema() + "." + table.name();
            return (!filters.containsKey(DO_DB) || rules(DO_DB).contains(table.schema()))
                    && ((!filters.containsKey(DO_TABLE) && !filters.containsKey(WILD_DO))
                            || rules(DO_TABLE).contains(name)
                            || matches(WILD_DO, name));
        }

        /** A table for each rule to ignore, since the replica need not have any that it matches. */
        Stream<ObjectName> examples(Collection<String> schemas) {
            return Stream.of(
                            rules(IGNORE_DB).stream().map(schema -> new ObjectName(schema, ANY)),
                            rules(IGNORE_TABLE).stream().map(Channel::split),
                            rules(WILD_IGNORE).stream().flatMap(rule -> examples(rule, schemas)))
                    .flatMap(Function.identity());
        }

        /** The wildcard may be in the schema's name, as in {@code %.tmp%}. */
        private static Stream<ObjectName> examples(String rule, Collection<String> schemas) {
            ObjectName literal = split(rule.replaceAll("\\\\(.)", "$1"));
            List<String> matching = schemas.stream()
                    .filter(schema -> Privileges.wildcardMatch(split(rule).schema(), schema) >= 0)
                    .toList();
            return (matching.isEmpty() ? Stream.of(literal.schema()) : matching.stream())
                    .map(schema -> new ObjectName(schema, literal.name()));
        }

        private static ObjectName split(String rule) {
            int dot = rule.indexOf('.');
            return dot < 0
                    ? new ObjectName(rule, ANY)
                    : new ObjectName(rule.substring(0, dot), rule.substring(dot + 1));
        }

        private boolean matches(String filter, String name) {
            return rules(filter).stream().anyMatch(rule -> Privileges.wildcardMatch(rule, name) >= 0);
        }
    }

    public static ReplicaFilters read(Session session) {
        Map<String, Map<String, String>> byChannel = new LinkedHashMap<>();
        for (Row status : session.queryIfAllowed(session.version().showReplicaStatus())) {
            byChannel.put(
                    Integer.toString(byChannel.size()),
                    ALL.stream().filter(status::has).collect(Collectors.toMap(name -> name, status::text)));
        }
        if (byChannel.isEmpty()) {
            for (Row filter : withoutStatus(session)) {
                byChannel
                        .computeIfAbsent(filter.text(0), channel -> new HashMap<>())
                        .put(filter.text(1), filter.text(2));
            }
        }
        byChannel
                .values()
                .forEach(filters -> filters.entrySet()
                        .removeIf(filter -> filter.getValue().isBlank() || !ALL.contains(filter.getKey())));
        return new ReplicaFilters(byChannel.values().stream()
                .map(filters -> new Channel(new TreeMap<>(filters)))
                .toList());
    }

    /** Channel, name and rules, as far as an account can see them that may not see the replica's status. */
    private static List<Row> withoutStatus(Session session) {
        if (session.version().has(Capability.DOMAIN_GTIDS)) {
            return Positions.isReplicating(session)
                    ? session.query(
                            "SELECT '', LOWER(VARIABLE_NAME), VARIABLE_VALUE FROM information_schema.GLOBAL_VARIABLES WHERE VARIABLE_NAME LIKE 'REPLICATE%'")
                    : List.of();
        }
        return session.version().has(Capability.APPLIED_COMMIT_TIMES)
                ? session.queryIfAllowed(
                        "SELECT CHANNEL_NAME, LOWER(FILTER_NAME), FILTER_RULE FROM performance_schema.replication_applier_filters")
                : List.of();
    }

    @JsonIgnore
    public boolean isEmpty() {
        return channels.stream().allMatch(channel -> channel.filters().isEmpty());
    }

    /** For all of a server, whose schemas are not known. */
    public void report(Job job) {
        report(Selection.all(), List.of(), List.of(), job);
    }

    /** Names each schema in which the selection takes, or would take from the source, a table that is filtered out. */
    public void report(Selection selection, Collection<String> schemas, Collection<ObjectName> tables, Job job) {
        if (isEmpty()) {
            return;
        }
        String reason =
                "The data comes from a replica with %s, and may lack what its source has. Select only what it replicates, or use the source."
                        .formatted(channels.stream()
                                .flatMap(channel -> channel.filters().entrySet().stream())
                                .map(Object::toString)
                                .distinct()
                                .collect(Collectors.joining(" and ")));
        Stream.of(
                        tables.stream(),
                        schemas.stream().map(schema -> new ObjectName(schema, ANY)),
                        channels.stream().flatMap(channel -> channel.examples(schemas)))
                .flatMap(Function.identity())
                .filter(table -> selection.includes(table) && isLeftOut(table))
                .map(ObjectName::schema)
                // Managed services filter their own tables out of every replica.
                .filter(schema -> selection.spellsOut(schema)
                        || !(Inventory.isInternal(schema) || schema.equals("innodb_memcache")))
                .distinct()
                .forEach(schema -> job.omit(OmissionScope.CHANGES + schema, reason));
        if (!selection.namesEverySchema() && isLeftOut(new ObjectName(ANY, ANY))) {
            job.omit(OmissionScope.UNSEEN_SCHEMAS, reason);
        }
    }

    private boolean isLeftOut(ObjectName table) {
        return channels.stream().anyMatch(channel -> channel.ignores(table))
                || channels.stream().noneMatch(channel -> channel.asksFor(table));
    }
}
