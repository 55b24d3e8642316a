package dev.lifeboat.core.load.plan;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.EnvironmentReader;
import dev.lifeboat.core.server.environment.KnownSettings;
import dev.lifeboat.core.server.environment.KnownSettings.Effect;
import dev.lifeboat.core.server.environment.NamedZones;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.server.environment.SystemZone;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Compares the target with the server that a backup is of. A difference that changes what is restored is made good,
 * refused or named as an omission. One that changes only how the application behaves is a note.
 */
public final class EnvironmentComparison {
    /** Starts the object of an omission that is the target's doing, and says nothing against the backup. */
    public static final String SETTING = "setting ";

    private static final Pattern FULLTEXT = Pattern.compile("(?m)^\\s*FULLTEXT ");
    private static final Pattern ENCRYPTED = Pattern.compile("(?im)^\\).*(`ENCRYPTED`='?YES|ENCRYPTION='Y')");
    private static final Pattern INNODB = Pattern.compile("(?m)^\\).* ENGINE=InnoDB");

    private final Session session;
    private final ServerEnvironment source;
    private final RestoreOptions options;
    private final PlanFindings findings;
    private final Map<String, String> globals;
    private final Optional<NamedZones> zonesToInstall;

    /** The source's value of each known setting that the target has otherwise, until it has been dealt with. */
    private final Map<String, String> differences;

    EnvironmentComparison(Session session, ServerEnvironment source, RestoreOptions options, PlanFindings findings) {
        this.session = session;
        this.source = source;
        this.options = options;
        this.findings = findings;
        this.globals = EnvironmentReader.globals(session);
        this.zonesToInstall = zonesToInstall(session, source, options);
        this.differences = new TreeMap<>(source.values());
        differences
                .entrySet()
                .removeIf(setting ->
                        setting.getValue().equals(globals.getOrDefault(setting.getKey(), setting.getValue())));
    }

    /** The named zones go where the accounts go by default, if the server has none and the account may write them. */
    public static Optional<NamedZones> zonesToInstall(
            Session session, ServerEnvironment source, RestoreOptions options) {
        return Optional.ofNullable(source.namedZones())
                .filter(zones -> !zones.names().isEmpty()
                        && options.accounts() == RestoreOptions.Accounts.MISSING
                        && options.only().isEmpty())
                .filter(zones -> {
                    Privileges privileges = Privileges.of(session);
                    return Stream.of("SELECT", "INSERT", "DELETE").allMatch(each -> privileges.onSchema(each, "mysql"))
                            && session.first("SELECT 1 FROM mysql.time_zone_name LIMIT 1")
                                    .isEmpty();
                });
    }

    Optional<NamedZones> zonesToInstall() {
        return zonesToInstall;
    }

    Stream<SettingChange> sessionSettings() {
        return source.usable(Effect.EXPRESSIONS).entrySet().stream()
                .filter(setting -> differences.containsKey(setting.getKey()))
                .map(setting -> new SettingChange(
                        setting.getKey(),
                        SettingChange.Scope.SESSION,
                        globals.getOrDefault(setting.getKey(), ""),
                        KnownSettings.literal(setting.getValue()),
                        "generated columns get the source's values"));
    }

    void review(List<SourceTable> tables, List<StoredObject> code) {
        if (!source.unread().isEmpty()) {
            findings.notes.add(
                    "The backup does not record its server's %s, so the plan cannot compare them with the target's."
                            .formatted(String.join(", ", source.unread())));
        }
        if (!source.recorded()) {
            return;
        }
        fullText(tables);
        letterCase(code);
        encryption(tables);
        systemZone(code);
        namedZones(tables, code);
        list();
    }

    private void fullText(List<SourceTable> tables) {
        List<ObjectName> indexed = having(FULLTEXT.asPredicate(), tables);
        List<ObjectName> ofInnoDb = having(FULLTEXT.asPredicate().and(INNODB.asPredicate()), tables);
        for (String name : List.copyOf(differences.keySet())) {
            List<ObjectName> affected = name.startsWith("ngram")
                    ? having(create -> create.contains("PARSER `ngram`"), tables)
                    : name.startsWith("innodb")
                            ? ofInnoDb
                            : indexed.stream()
                                    .filter(table -> !ofInnoDb.contains(table))
                                    .toList();
            if (Effect.FULLTEXT.covers(name) && !affected.isEmpty()) {
                omit(
                        name,
                        "so full-text searches in %s find other rows. Set it, and rebuild their indexes"
                                .formatted(PlanFindings.some(affected)));
            }
        }
    }

    /** The other way round, names become lower case, and every spelling still finds them. */
    private void letterCase(List<StoredObject> code) {
        String name = "lower_case_table_names";
        if (differences.containsKey(name)
                && "0".equals(globals.get(name))
                && code.stream().anyMatch(each -> each.kind() != RestorePlan.Kind.VIEW)) {
            omit(name, "so stored code fails where it spells a table's name in another case");
        }
    }

    private void encryption(List<SourceTable> tables) {
        if (!source.keys() || tables.isEmpty()) {
            return;
        }
        List<ObjectName> encrypted = having(ENCRYPTED.asPredicate(), tables);
        String keys = options.privateServer()
                ? "Name the keys as the server takes them, such as %s=--file-key-management-filename=FILE"
                        .formatted(Option.SERVER_OPTION)
                : "Give the server keys";
        if (!encrypted.isEmpty() && !EnvironmentReader.hasKeys(session).orElse(true)) {
            findings.refuse(
                    "The source encrypts %s, and the target has no keys to do so."
                            .formatted(PlanFindings.some(encrypted)),
                    keys + ".");
        } else if ("OFF".equals(globals.get("innodb_encrypt_tables"))
                && differences.containsKey("innodb_encrypt_tables")) {
            omit("innodb_encrypt_tables", "so the tables are not encrypted on its disk. " + keys);
        }
    }

    /** An event's times are stored as its own zone shows them. */
    private void systemZone(List<StoredObject> code) {
        SystemZone theirs = source.systemZone();
        if (theirs == null) {
            return;
        }
        SystemZone ours = SystemZone.read(session);
        if (!ours.agreesWith(theirs)) {
            String difference =
                    "system's time zone is %s, and the source's was %s".formatted(ours.name(), theirs.name());
            findings.notes.add("The target's %s.".formatted(difference));
            code.stream()
                    .filter(each -> each.kind() == RestorePlan.Kind.EVENT
                            && "SYSTEM".equals(each.definition().timeZone()))
                    .forEach(event ->
                            findings.omit(event, "it runs at other moments, since the target's " + difference));
        }
    }

    private void namedZones(List<SourceTable> tables, List<StoredObject> code) {
        NamedZones zones = source.namedZones();
        if (zonesToInstall.isPresent()) {
            findings.notes.add("The server has no named time zones, and gets the source's.");
            return;
        }
        if (zones == null) {
            // The source had some, which its account could not read.
            Supplier<Boolean> any = Suppliers.memoize(() -> NamedZones.areOn(session));
            nameConversions(
                    sql -> !any.get()
                            || !NamedZones.missingOn(session, zonesIn(sql)).isEmpty(),
                    tables,
                    code);
            return;
        }
        List<String> missing = zones.names().isEmpty() ? List.of() : zones.missingOn(session);
        if (!missing.isEmpty()) {
            findings.notes.add("The target lacks the named time zones %s. mysql_tzinfo_to_sql loads them."
                    .formatted(PlanFindings.some(missing)));
            nameConversions(
                    sql -> missing.size() == zones.names().size()
                            || missing.stream().anyMatch(name -> sql.contains("'" + name + "'")),
                    tables,
                    code);
        }
    }

    private static List<String> zonesIn(String sql) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(name -> sql.contains("'" + name + "'"))
                .toList();
    }

    private void nameConversions(Predicate<String> lacksZone, List<SourceTable> tables, List<StoredObject> code) {
        Predicate<String> affected = sql -> NamedZones.mayBeUsedBy(sql) && lacksZone.test(sql);
        Stream.concat(
                        having(affected, tables).stream(),
                        code.stream()
                                .filter(each ->
                                        affected.test(each.definition().sql().toString())))
                .forEach(object -> findings.omit(
                        object, "its CONVERT_TZ gives NULL until the target has the source's named time zones"));
    }

    /** A private server has no use for the rest, and a data directory gets it in its option file. */
    private void list() {
        List<String> listed = differences.keySet().stream()
                .filter(name ->
                        !options.privateServer() || !(Effect.SERVICE.covers(name) || Effect.ENCRYPTION.covers(name)))
                .toList();
        listed.forEach(name -> findings.notes.add("The setting %s %s.".formatted(name, difference(name))));
        Map<String, String> active = EnvironmentReader.plugins(session);
        List<String> lacking = new ArrayList<>(source.plugins().keySet());
        lacking.removeAll(active.keySet());
        if (!options.privateServer()) {
            EnvironmentReader.components(session)
                    .ifPresent(present -> source.components().stream()
                            .filter(urn -> !present.contains(urn))
                            .forEach(lacking::add));
            if (!lacking.isEmpty()) {
                findings.notes.add("The target lacks these plugins and components of the source: %s."
                        .formatted(String.join(", ", lacking)));
            }
        }
        if (!listed.isEmpty()) {
            findings.notes.add("`lifeboat show %s` prints all the source's settings.".formatted(Option.MY_CNF));
        }
    }

    private void omit(String name, String consequence) {
        findings.omit(SETTING + name, "it %s, %s".formatted(difference(name), consequence));
        differences.remove(name);
    }

    private String difference(String name) {
        return "is '%s' on the target and was '%s' on the source".formatted(globals.get(name), differences.get(name));
    }

    private static List<ObjectName> having(Predicate<String> definition, List<SourceTable> tables) {
        return tables.stream()
                .filter(table ->
                        table.create() != null && definition.test(table.create().toString()))
                .map(SourceTable::name)
                .toList();
    }
}
