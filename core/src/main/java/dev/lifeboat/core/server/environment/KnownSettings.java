package dev.lifeboat.core.server.environment;

import com.google.common.collect.ImmutableSet;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What Lifeboat knows of settings and plugins. Only those that are listed here ever go from a backup to a server that
 * it starts, and none of them names a file to read or write.
 */
public final class KnownSettings {

    /** What a difference between two servers does. */
    public enum Effect {
        /** A data directory is bound to it. */
        FILES("innodb_page_size innodb_undo_tablespaces lower_case_table_names"),
        /** It decides which words go into a full-text index. */
        FULLTEXT("""
                ft_max_word_len ft_min_word_len ft_stopword_file innodb_ft_enable_stopword innodb_ft_max_token_size
                innodb_ft_min_token_size innodb_ft_server_stopword_table ngram_token_size"""),
        /** It changes what an expression gives, so also a generated column. A session can set it. */
        EXPRESSIONS("default_week_format div_precision_increment"),
        /** It changes what a logged statement does, and the log does not carry it. A session can set it. */
        STATEMENTS("""
                block_encryption_mode cte_max_recursion_depth default_regex_flags default_storage_engine
                explicit_defaults_for_timestamp group_concat_max_len max_recursive_iterations max_sort_length
                max_sp_recursion_depth old_mode"""),
        /** It changes how the application behaves, and can be set while the server runs. */
        BEHAVIOUR("""
                activate_all_roles_on_login auto_increment_increment auto_increment_offset character_set_server
                collation_server ft_boolean_syntax innodb_default_row_format innodb_file_per_table innodb_strict_mode
                lc_time_names log_bin_trust_function_creators max_heap_table_size partial_revokes sql_mode time_zone
                transaction_isolation"""),
        /** It has the server encrypt its files, so it needs keys. */
        ENCRYPTION("""
                aria_encrypt_tables binlog_encryption default_table_encryption encrypt_binlog encrypt_tmp_disk_tables
                encrypt_tmp_files file_key_management_encryption_algorithm innodb_default_encryption_key_id
                innodb_encrypt_log innodb_encrypt_tables innodb_encrypt_temporary_tables"""),
        /** It matters to the application, but a private server has no use for it. */
        SERVICE("""
                autocommit binlog_format event_scheduler innodb_lock_wait_timeout local_infile mandatory_roles
                max_allowed_packet max_connections require_secure_transport sql_require_primary_key wait_timeout""");

        private final ImmutableSet<String> names;

        Effect(String names) {
            this.names = ImmutableSet.copyOf(names.split("\\s+"));
        }

        public boolean covers(String name) {
            return names.contains(name);
        }
    }

    /** Checkers of passwords, engines that keep their rows in the data directory, compressors and data types. */
    private static final Pattern LOADABLE = Pattern.compile(
            "(auth_(ed25519|gssapi|pam|pam_v1|parsec|socket)|mysql_no_login|ha_(archive|blackhole|mroonga|rocksdb)"
                    + "|provider_(bzip2|lz4|lzma|lzo|snappy)|type_mysql_json)(\\.so)?");

    private static final Set<String> INSTALLABLE = Set.of("file://component_validate_password");

    private static final Pattern SECRET_NAME = Pattern.compile(
            ".*(password|passwd|pwd|passphrase|secret|secret_id|role_id|(secret|access|api)_key|token|filekey|_auth|_headers|credentials?)"
                    + "|wsrep_provider_options");

    private static final Pattern SECRET_VALUE =
            Pattern.compile("(?i)://[^/@\\s]*:[^/@\\s]*@|(password|pwd)\\s*=|IDENTIFIED\\s");

    private static final Pattern OF_KEYS =
            Pattern.compile(".*(keyring|key_management|encrypt(?!ion_mode)|transition_key).*|early_plugin_load");

    private static final Pattern PLAIN_VALUE = Pattern.compile("[\\w,:+/ <>()~*\"&|-]{0,1000}");

    private KnownSettings() {}

    public static boolean isKnown(String name) {
        return Stream.of(Effect.values()).anyMatch(effect -> effect.covers(name));
    }

    public static boolean isLoadable(String library) {
        return LOADABLE.matcher(library).matches();
    }

    public static boolean isInstallable(String component) {
        return INSTALLABLE.contains(component);
    }

    /** A switch is no secret, and neither is the name of the file that holds one. */
    public static boolean isSecret(String name, String value) {
        return SECRET_VALUE.matcher(value).find()
                || (SECRET_NAME.matcher(name).matches() && !value.matches("ON|OFF|FILE:.*|"));
    }

    /** Whether a setting, a plugin's library or an option is about the encryption of the server's files. */
    public static boolean concernsKeys(String name) {
        return OF_KEYS.matcher(name.replace('-', '_')).matches();
    }

    /** Whether files that were written with this option may need it to be opened, searched or logged in to. */
    static boolean bindsFiles(String name) {
        return concernsKeys(name)
                || Effect.FILES.covers(name)
                || Effect.FULLTEXT.covers(name)
                || name.matches("plugin_.*|innodb_data_file_path|mysql_native_password");
    }

    /** Whether one of a program's options names a source of keys. */
    public static boolean givesKeys(List<String> options) {
        return options.stream()
                .anyMatch(option -> option.matches("(?s)--[^=]*(keyring|transition[-_]key|key[-_]management).*"));
    }

    /** A list of stopwords is a file or a table, so only "none" is passed on. */
    static boolean isUsable(String name, String value, Effect... effects) {
        return Stream.of(effects).anyMatch(effect -> effect.covers(name))
                && PLAIN_VALUE.matcher(value).matches()
                && !name.equals("innodb_ft_server_stopword_table")
                && (!name.equals("ft_stopword_file") || value.isEmpty());
    }

    /** The right-hand side of a SET. */
    public static String literal(String value) {
        return value.matches("\\d+") ? value : Sql.quoted(value);
    }
}
