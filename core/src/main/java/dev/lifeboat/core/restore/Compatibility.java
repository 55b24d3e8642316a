package dev.lifeboat.core.restore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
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
final class Compatibility {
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

    private static final String QUOTED = "`[^`]*+`|'(?:[^'\\\\]++|\\\\.)*+'";
    private static final Pattern QUOTED_OR_BARE_UTF8MB4 =
            Pattern.compile(QUOTED + "|(?<bare>(?:CHARSET=|CHARACTER SET )utf8mb4\\b(?! COLLATE))", Pattern.DOTALL);
    private static final Pattern TABLESPACE =
            Pattern.compile("(?m)^(\\)) /\\*!50100 TABLESPACE `((?:[^`]++|``)++)` \\*/");
    private static final Pattern QUOTED_OR_VERSIONED = Pattern.compile(
            QUOTED + "|/\\*(?<mariaDb>M)?!(?<version>\\d{5,6}+)(?=\\s*+(?<clause>.*?)\\s*\\*/)", Pattern.DOTALL);
    /** MariaDB passes over the comments that are meant for MySQL 5.7 and later. */
    private static final int FIRST_MYSQL_ONLY = 50_700;

    private static final int FIRST_MARIADB = 100_000;
    private static final int SYNTAX = 1064;
    private static final int UNKNOWN_TYPE = 4161;

    private final Target target;
    private final PlanFindings findings;
    private final @Nullable ServerVersion origin;
    private final Set<String> collations = new HashSet<>();
    private final Map<String, Boolean> modes = new HashMap<>();
    private final Map<String, Boolean> missingTablespaces = new HashMap<>();

    Compatibility(Session session, Target target, @Nullable String originVersion, PlanFindings findings) {
        this.target = target;
        this.findings = findings;
        this.origin = originVersion == null ? null : ServerVersion.parse(originVersion);
        // MariaDB's newer collations have their full names only in the second list.
        session.query("SHOW COLLATION").forEach(row -> collations.add(canonical(row.text(0))));
        if (target.version().mariaDbAtLeast(10, 10, 0)) {
            session.column("SELECT FULL_COLLATION_NAME FROM information_schema.COLLATION_CHARACTER_SET_APPLICABILITY")
                    .forEach(name -> collations.add(canonical(name)));
        }
    }

    static String canonical(String collation) {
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
    boolean isForeign() {
        ServerVersion here = target.version();
        return origin != null && (origin.flavour() != here.flavour() || origin.number() / 100 > here.number() / 100);
    }

    /** For a schema or a table. */
    SqlText definition(SqlText sql, Object object) {
        if (isForeign()) {
            nameIgnoredClauses(sql, object);
        }
        return pinDefaultCollation(sql).withCollations(name -> collation(name, object));
    }

    /** A server runs a versioned comment that is not meant for it as any other comment, without a word. */
    private void nameIgnoredClauses(SqlText sql, Object object) {
        ServerVersion here = target.version();
        Matcher comment = QUOTED_OR_VERSIONED.matcher(sql.toString());
        while (comment.find()) {
            // Every schema of MySQL 8 says that it is not encrypted.
            if (comment.group("version") == null || comment.group("clause").endsWith("ENCRYPTION='N'")) {
                continue;
            }
            int version = Integer.parseInt(comment.group("version"));
            boolean otherMake = comment.group("mariaDb") != null
                    ? here.mysql()
                    : here.mariaDb() && version >= FIRST_MYSQL_ONLY && version < FIRST_MARIADB;
            if (otherMake || version > here.number()) {
                findings.omit(object, "%s ignores %s in its definition".formatted(here, comment.group("clause")));
            }
        }
    }

    /** Takes a table out of a general tablespace that the target lacks. */
    SqlText tablespace(Session session, SqlText sql, ObjectName name) {
        Matcher tablespace = TABLESPACE.matcher(new String(sql.bytes(), ISO_8859_1));
        if (!tablespace.find()) {
            return sql;
        }
        String space = new String(tablespace.group(2).replace("``", "`").getBytes(ISO_8859_1), UTF_8);
        if (space.startsWith("innodb_")
                || !missingTablespaces.computeIfAbsent(space, unknown -> lacksTablespace(session, unknown))) {
            return sql;
        }
        findings.omit(name, "the target has no tablespace %s, so it goes into the default one".formatted(space));
        return SqlText.of(tablespace.replaceFirst("$1").getBytes(ISO_8859_1), sql.dialect());
    }

    /** MariaDB has none, and takes the clause without acting on it. */
    private boolean lacksTablespace(Session session, String name) {
        if (target.version().mariaDb()) {
            return origin == null || origin.mysql();
        }
        return target.grants().global("PROCESS")
                && session.first("SELECT 1 FROM information_schema.FILES WHERE TABLESPACE_NAME = " + Sql.quoted(name))
                        .isEmpty();
    }

    Definition code(Session session, Definition definition, SqlText sql, Object object) {
        String databaseCollation = definition.databaseCollation();
        return new Definition(
                RawSql.of(sql.withCollations(name -> collation(name, object)).bytes()),
                mode(session, definition.sqlMode(), object),
                definition.characterSet(),
                collation(definition.collation(), object),
                databaseCollation == null ? null : collation(databaseCollation, object),
                definition.timeZone());
    }

    String collation(String name, Object object) {
        if (name.isEmpty() || collations.contains(canonical(name))) {
            return name;
        }
        Optional<String> standIn =
                standIns(name).stream().filter(collations::contains).findFirst();
        if (standIn.isPresent()) {
            findings.omit(
                    object,
                    "%s lacks the collation %s, so it gets %s".formatted(target.version(), name, standIn.get()));
        } else {
            refuse(object, "the collation " + name);
        }
        return standIn.orElse(name);
    }

    void checkTable(Session session, ObjectName name, TableDdl ddl) {
        if (!target.hasEngine(ddl.engine())) {
            refuse(name, "the engine " + ddl.engine());
        } else if (isForeign()) {
            checkSyntax(session, name, ddl.create(name, List.of(), true, true, false));
        }
    }

    void requireMariaDb(Object object, String feature) {
        if (!target.version().mariaDb()) {
            refuse(object, feature);
        }
    }

    /** Preparing a statement parses it, and runs nothing. */
    private void checkSyntax(Session session, ObjectName name, byte[] sql) {
        try {
            session.execute("SET @lifeboat = " + Sql.literal(sql));
            session.execute("PREPARE lifeboat FROM @lifeboat");
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            if (e.code() == SYNTAX || e.code() == UNKNOWN_TYPE) {
                refuse(
                        name,
                        "something in its definition ("
                                + e.words().replaceFirst("(?s)^.* to use ", "").replaceAll("\\s+", " ") + ")");
            }
        }
    }

    /** Where a definition names utf8mb4 alone, it means the default collation of the server that wrote it. */
    private SqlText pinDefaultCollation(SqlText sql) {
        if (origin == null
                || (origin.mysqlAtLeast(8, 0, 0) == target.version().mysqlAtLeast(8, 0, 0) && !isForeign())) {
            return sql;
        }
        String collate = origin.mysqlAtLeast(8, 0, 0) ? " COLLATE utf8mb4_0900_ai_ci" : " COLLATE utf8mb4_general_ci";
        String pinned = QUOTED_OR_BARE_UTF8MB4
                .matcher(new String(sql.bytes(), ISO_8859_1))
                .replaceAll(match -> match.group(1) == null ? "$0" : "$0" + collate);
        return SqlText.of(pinned.getBytes(ISO_8859_1), sql.dialect());
    }

    private String mode(Session session, String sqlMode, Object object) {
        StringJoiner kept = new StringJoiner(",");
        for (String mode : sqlMode.split(",", -1)) {
            if (mode.isEmpty() || modes.computeIfAbsent(mode, unknown -> knowsMode(session, unknown))) {
                kept.add(mode);
            } else if (DISPENSABLE_MODES.contains(mode)
                    || (mode.equals("ORACLE") && origin != null && origin.mysql())) {
                findings.warnings.add("%s has no sql_mode %s, so stored code is created without it."
                        .formatted(target.version(), mode));
            } else {
                refuse(object, "the sql_mode " + mode);
            }
        }
        return kept.toString();
    }

    private static boolean knowsMode(Session session, String mode) {
        String before = session.text("SELECT @@sql_mode");
        try {
            session.execute("SET sql_mode = " + Sql.literal(mode));
            session.execute("SET sql_mode = '" + before + "'");
            return true;
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return false;
        }
    }

    private void refuse(Object object, String need) {
        findings.refuse(
                "%s needs %s, which %s lacks.".formatted(object, need, target.version()),
                "Restore into a server like the source, or leave out what it lacks with --exclude or --table.");
    }
}
