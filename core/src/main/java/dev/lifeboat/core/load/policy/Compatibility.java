package dev.lifeboat.core.load.policy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Misprints;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Carries definitions to a server of another make or version: each change is named, and what cannot work is refused. */
public final class Compatibility {
    /** Modes that only steer what a statement tolerates. Code means the same on a server that lacks them. */
    private static final Set<String> DISPENSABLE_MODES = Set.of(
            "NO_AUTO_CREATE_USER",
            "NO_FIELD_OPTIONS",
            "NO_KEY_OPTIONS",
            "NO_TABLE_OPTIONS",
            "IGNORE_BAD_TABLE_OPTIONS",
            "DB2",
            "MAXDB",
            "MSSQL",
            "MYSQL323",
            "MYSQL40",
            "POSTGRESQL",
            "TIME_TRUNCATE_FRACTIONAL");

    static final String QUOTED = "`[^`]*+`|'(?:[^'\\\\]++|\\\\.)*+'";
    private static final Pattern QUOTED_OR_BARE_UTF8MB4 =
            Pattern.compile(QUOTED + "|(?<bare>(?:CHARSET=|CHARACTER SET )utf8mb4\\b(?! COLLATE))", Pattern.DOTALL);
    private static final Pattern TABLESPACE =
            Pattern.compile("(?m)^(\\)) /\\*!50100 TABLESPACE `((?:[^`]++|``)++)` \\*/");
    private static final Pattern QUOTED_OR_VERSIONED = Pattern.compile(
            QUOTED + "|/\\*(?<mariaDb>M)?!(?<version>\\d{5,6}+)(?=\\s*+(?<clause>.*?)\\s*\\*/)", Pattern.DOTALL);

    private static final Pattern QUOTED_OR_MYISAM =
            Pattern.compile(QUOTED + "|(?i)(ENGINE\\s*=?\\s*)MyISAM\\b", Pattern.DOTALL);
    private static final Pattern REFUSED_VALUE = Pattern.compile("'(\\w+)'[^']*$");
    private static final Pattern LENGTH = Pattern.compile("(?i)varchar\\((\\d{1,5})\\)");

    /** The most characters of utf8mb4 that fit an InnoDB key. */
    private static final int LONGEST_KEY = 768;

    private final TargetFacts target;
    private final PlanFindings findings;
    private final @Nullable ServerVersion origin;
    private final boolean pinsCollation;

    /** The table that has each check's name, which MySQL allows once in a schema. */
    private final Map<ObjectName, ObjectName> checkOwners = new HashMap<>();

    /** @param pinsCollation false for a script, which gets the target's default collation, as in the client */
    Compatibility(TargetFacts target, @Nullable String originVersion, boolean pinsCollation, PlanFindings findings) {
        this.target = target;
        this.findings = findings;
        this.origin = originVersion == null ? null : ServerVersion.parse(originVersion);
        this.pinsCollation = pinsCollation;
    }

    /** Runs a script's SET. Modes and collations that the server lacks are treated as they are in a definition. */
    public static void set(Session session, byte[] sql, Job job) {
        try {
            session.execute(sql);
        } catch (SqlError e) {
            Matcher value = REFUSED_VALUE.matcher(e.words());
            String name = value.find() ? value.group(1) : "";
            String text = new String(sql, ISO_8859_1);
            String without = text.replaceAll("(?i),%1$s\\b|\\b%1$s\\b,?".formatted(name), "");
            if (e.errorCode() == ErrorCode.WRONG_VALUE_FOR_VARIABLE
                    && DISPENSABLE_MODES.contains(name.toUpperCase(Locale.ROOT))
                    && !without.equals(text)) {
                job.warn(lacksMode(session.version(), name));
                set(session, without.getBytes(ISO_8859_1), job);
                return;
            }
            for (String standIn : e.errorCode() == ErrorCode.UNKNOWN_COLLATION ? standIns(name) : List.<String>of()) {
                try {
                    session.execute(text.replace(name, standIn).getBytes(ISO_8859_1));
                    job.omit("the script's connection", lacksCollation(session.version(), name, standIn));
                    return;
                } catch (SqlError alsoMissing) {
                    e.addSuppressed(alsoMissing);
                }
            }
            throw e;
        }
    }

    public static String canonical(String collation) {
        return collation.toLowerCase(Locale.ROOT).replaceFirst("^utf8_", "utf8mb3_");
    }

    /** The collations that could stand in for one, the closest first. */
    static List<String> standIns(String collation) {
        String name = canonical(collation);
        String charset = name.substring(0, Math.max(name.indexOf('_'), 0));
        List<String> candidates = new ArrayList<>();
        if (name.endsWith("_bin")) {
            candidates.addAll(List.of(charset + "_0900_bin", charset + "_nopad_bin", charset + "_bin"));
        } else if (name.contains("_uca1400_") || name.contains("_0900_")) {
            String strength = name.replaceFirst(".*_(a[is]_c[is]).*", "$1");
            candidates.addAll(List.of(charset + "_0900_" + strength, charset + "_uca1400_nopad_" + strength));
            candidates.add(charset + (strength.equals("ai_ci") ? "_unicode_520_ci" : "_bin"));
        } else if (name.contains("_nopad_")) {
            candidates.add(name.replace("_nopad_", "_"));
        }
        return candidates;
    }

    /** Whether the source was another make, or a later release, whose syntax the target may not know. */
    private boolean isForeign() {
        return origin != null && !target.version().canUpgradeFrom(origin);
    }

    /** For a schema or a table. */
    SqlText definition(SqlText sql, Object object) {
        if (isForeign()) {
            nameIgnoredClauses(sql, object);
        }
        return pinDefaultCollation(sql).withCollations(name -> collation(name, object));
    }

    /** Names the versioned comments that the target would skip in silence. */
    private void nameIgnoredClauses(SqlText sql, Object object) {
        ServerVersion here = target.version();
        Matcher comment = QUOTED_OR_VERSIONED.matcher(sql.toString());
        while (comment.find()) {
            // Every schema of MySQL 8 says that it is not encrypted.
            if (comment.group("version") == null || comment.group("clause").endsWith("ENCRYPTION='N'")) {
                continue;
            }
            int version = Integer.parseInt(comment.group("version"));
            if (!here.runsComment(comment.group("mariaDb") != null, version)) {
                findings.omit(object, "%s ignores %s in its definition".formatted(here, comment.group("clause")));
            }
        }
    }

    SqlText table(ObjectName name, CreateTable original) {
        CreateTable table = original.withColumns(column -> Misprints.withDefaultInRange(column.sql()));
        if (pinsCollation && target.addsInvisibleKeys() && !table.hasPrimaryKey()) {
            findings.omit(
                    name,
                    "it gets an invisible primary key, my_row_id, since the account needs SESSION_VARIABLES_ADMIN to turn sql_generate_invisible_primary_key off");
        }
        if (pinsCollation && table.systemVersioned() && !target.version().has(Capability.INSERTS_HISTORY)) {
            findings.omit(
                    name,
                    "%s cannot load history, so it gets only its current rows, dated now".formatted(target.version()));
        }
        SqlText sql = target.version().has(Capability.STRICT_DEFINITIONS) ? forMysql8(name, table) : table.sql();
        return tablespace(definition(sql, name), name);
    }

    /** Mends what older servers and MariaDB accept, and MySQL 8 does not. */
    private SqlText forMysql8(ObjectName name, CreateTable original) {
        boolean fromMariaDb = origin != null && origin.has(Capability.LITERAL_LOB_DEFAULTS);
        CreateTable table =
                original.withColumns(column -> column.sql().withDefaultAsExpression(fromMariaDb && isLob(column)));
        for (TablePart.Check check : original.checks()) {
            ObjectName key = new ObjectName(name.schema(), check.name().toLowerCase(Locale.ROOT));
            boolean taken = (origin == null ? pinsCollation : fromMariaDb)
                    && !checkOwners.computeIfAbsent(key, free -> name).equals(name);
            if (!check.name().isEmpty() && (taken || check.name().matches("CONSTRAINT_\\d+"))) {
                table = table.replacing(check, TableDdl.renamed(check, ""));
                findings.notes.add("Some checks get new names, since MySQL allows each name once in a schema.");
            }
        }
        for (TablePart.Index index : original.indexes()) {
            if (isLongUnique(index, original)) {
                table = table.without(List.of(index));
                findings.omit(
                        "key %s of %s".formatted(index.name(), name),
                        "%s has no UNIQUE on such long values".formatted(target.version()));
            }
        }
        if (table.option("PARTITION").isEmpty()
                || !table.option("ENGINE").orElse("").equalsIgnoreCase("MyISAM")) {
            return table.sql();
        }
        findings.omit(name, "%s cannot partition MyISAM, so it becomes an InnoDB table".formatted(target.version()));
        return replaceOutsideQuotes(table.sql(), QUOTED_OR_MYISAM, "$1InnoDB");
    }

    /** MariaDB keeps a unique key that is too long for an index as a hash. */
    private static boolean isLongUnique(TablePart.Index index, CreateTable table) {
        return index.kind() == TablePart.Index.Kind.UNIQUE
                && index.sql().words().containsAll(List.of("using", "hash"))
                && table.columns().stream()
                                .filter(column -> index.columns().contains(column.name()))
                                .mapToInt(column -> {
                                    Matcher length = LENGTH.matcher(column.sql().toString());
                                    return isLob(column)
                                            ? LONGEST_KEY + 1
                                            : length.find() ? Integer.parseInt(length.group(1)) : 0;
                                })
                                .sum()
                        > LONGEST_KEY;
    }

    private static boolean isLob(TablePart.Column column) {
        return column.type().endsWith("text") || column.type().endsWith("blob");
    }

    /** Takes a table out of a general tablespace that the target lacks. MariaDB has none, and ignores the clause. */
    private SqlText tablespace(SqlText sql, ObjectName name) {
        Matcher tablespace = TABLESPACE.matcher(new String(sql.bytes(), ISO_8859_1));
        if (!tablespace.find()) {
            return sql;
        }
        String space = new String(tablespace.group(2).replace("``", "`").getBytes(ISO_8859_1), UTF_8);
        if (space.startsWith("innodb_")
                || !(!target.version().has(Capability.GENERAL_TABLESPACES)
                        ? origin == null || origin.has(Capability.GENERAL_TABLESPACES)
                        : target.lacksTablespace(space))) {
            return sql;
        }
        findings.omit(name, "the target has no tablespace %s, so it goes into the default one".formatted(space));
        return SqlText.of(tablespace.replaceFirst("$1").getBytes(ISO_8859_1), sql.dialect());
    }

    /** The code with {@code sql} as its text. Empty if the target cannot parse it. */
    Optional<StoredObject> code(StoredObject object, SqlText sql) {
        if (object.keyword().startsWith("PACKAGE")) {
            require(Capability.PACKAGES, object, "packages");
        }
        Definition definition = object.definition();
        String databaseCollation = definition.databaseCollation();
        String mode = mode(definition.sqlMode(), object);
        SqlText collated = (object.kind() == RestorePlan.Kind.VIEW ? Misprints.withValidAliases(sql) : sql)
                .withCollations(name -> collation(name, object));
        if (!parses(object, collated, mode)) {
            return Optional.empty();
        }
        return Optional.of(object.with(new Definition(
                RawSql.of(collated.bytes()),
                mode,
                definition.characterSet(),
                collation(definition.collation(), object),
                databaseCollation == null ? null : collation(databaseCollation, object),
                definition.timeZone())));
    }

    String collation(String name, Object object) {
        if (name.isEmpty() || target.hasCollation(canonical(name))) {
            return name;
        }
        Optional<String> standIn =
                standIns(name).stream().filter(target::hasCollation).findFirst();
        if (standIn.isPresent()) {
            findings.omit(object, lacksCollation(target.version(), name, standIn.get()));
        } else {
            refuse(object, "the collation " + name);
        }
        return standIn.orElse(name);
    }

    /** False if the table is left out, because a later release of the same make cannot parse it. */
    boolean checkTable(ObjectName name, CreateTable table) {
        String engine = table.option("ENGINE").orElse("");
        if (!target.hasEngine(engine)) {
            refuse(name, "the engine " + engine);
            return true;
        }
        SqlText sql = table.sql();
        String mode = (sql.dialect().ansiQuotes() ? "ANSI_QUOTES," : "")
                + (sql.dialect().backslashEscapes() ? "" : "NO_BACKSLASH_ESCAPES");
        if (isForeign()) {
            target.syntaxError(sql, mode)
                    .ifPresent(error -> refuse(name, "something in its definition (" + error + ")"));
            return true;
        }
        return parses(name, sql, mode);
    }

    /** Names it if not. A later release has more reserved words, so it may refuse what an earlier one wrote. */
    private boolean parses(Object object, SqlText sql, String mode) {
        ServerVersion here = target.version();
        boolean otherRelease = origin != null && !here.isSameSeries(origin);
        Optional<String> error = otherRelease ? target.syntaxError(sql, mode) : Optional.empty();
        error.ifPresent(where -> findings.omit(object, "%s finds a syntax error in it, %s".formatted(here, where)));
        return error.isEmpty();
    }

    void require(Capability capability, Object object, String feature) {
        if (!target.version().has(capability)) {
            refuse(object, feature);
        }
    }

    /** Where a definition names utf8mb4 alone, it means the default collation of the server that wrote it. */
    private SqlText pinDefaultCollation(SqlText sql) {
        if (origin == null
                || !pinsCollation
                || (origin.has(Capability.DEFAULT_COLLATION_0900)
                                == target.version().has(Capability.DEFAULT_COLLATION_0900)
                        && !isForeign())) {
            return sql;
        }
        String collate = origin.has(Capability.DEFAULT_COLLATION_0900)
                ? " COLLATE utf8mb4_0900_ai_ci"
                : " COLLATE utf8mb4_general_ci";
        return replaceOutsideQuotes(sql, QUOTED_OR_BARE_UTF8MB4, "$0" + collate);
    }

    /** The pattern matches quoted text too, in order to pass over it. Its first group marks a real match. */
    static SqlText replaceOutsideQuotes(SqlText sql, Pattern pattern, String replacement) {
        String changed = pattern.matcher(new String(sql.bytes(), ISO_8859_1))
                .replaceAll(match -> match.group(1) == null ? "$0" : replacement);
        return SqlText.of(changed.getBytes(ISO_8859_1), sql.dialect());
    }

    private static String lacksMode(ServerVersion version, String mode) {
        return "%s has no sql_mode %s, so stored code is created without it.".formatted(version, mode);
    }

    private static String lacksCollation(ServerVersion version, String name, String standIn) {
        return "%s lacks the collation %s, so it gets %s".formatted(version, name, standIn);
    }

    private String mode(String sqlMode, Object object) {
        StringJoiner kept = new StringJoiner(",");
        for (String mode : sqlMode.split(",", -1)) {
            if (mode.isEmpty() || target.hasSqlMode(mode)) {
                kept.add(mode);
            } else if (DISPENSABLE_MODES.contains(mode)
                    || (mode.equals("ORACLE") && origin != null && !origin.has(Capability.ORACLE_SYNTAX))) {
                findings.warnings.add(lacksMode(target.version(), mode));
            } else {
                refuse(object, "the sql_mode " + mode);
            }
        }
        return kept.toString();
    }

    private void refuse(Object object, String need) {
        findings.refuse(
                "%s needs %s, which %s lacks.".formatted(object, need, target.version()),
                "Restore into a server like the source, or leave out what it lacks with %s or %s."
                        .formatted(Option.EXCLUDE, Option.TABLE));
    }
}
