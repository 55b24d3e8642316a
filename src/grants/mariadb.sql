-- Accounts for MariaDB 10.6 and later. Create all three first, each with its own password and a host that suits:
--   CREATE USER lifeboat_backup IDENTIFIED BY '...';
-- For an older server, `lifeboat doctor` prints the grants.

-- Otherwise a GRANT could create an account without a password.
SET sql_mode = 'NO_AUTO_CREATE_USER';

-- Logical and physical backups, and the archive of binary logs. It reads everything. The server shows
-- triggers and events only to an account that may also create them, so guard this one as you would a writer.
GRANT SELECT, SHOW VIEW, TRIGGER, EVENT, RELOAD, PROCESS, LOCK TABLES, REPLICATION SLAVE, BINLOG MONITOR, SLAVE MONITOR
    ON *.* TO lifeboat_backup;

-- Restores of one schema, here shop. Tuning, --users and --until need an administrator.
GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, ALTER, INDEX, REFERENCES, CREATE VIEW, CREATE ROUTINE,
    ALTER ROUTINE, EXECUTE, TRIGGER, EVENT ON shop.* TO lifeboat_restore;
-- The journal that --resume reads.
GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP ON `\_lifeboat\_%`.* TO lifeboat_restore;
-- Keeps the definers of stored code, and so can act as any of them. With --definer current, leave it out.
GRANT SET USER ON *.* TO lifeboat_restore;

-- `undo` in one schema, here shop. Repeat both grants for each schema that its triggers and foreign keys link it to.
GRANT SELECT, INSERT, UPDATE, DELETE, TRIGGER, LOCK TABLES ON shop.* TO lifeboat_undo;
-- Only to bring back what was dropped.
GRANT CREATE, REFERENCES, CREATE VIEW, SHOW VIEW, CREATE ROUTINE, EVENT ON shop.* TO lifeboat_undo;
-- Its journal, for changed keys and tables without a key.
GRANT SELECT, INSERT, DELETE, CREATE ON `\_lifeboat\_undo`.* TO lifeboat_undo;
-- Finds later writes in the binary log, and so can read the changes to every schema.
GRANT REPLICATION SLAVE, BINLOG MONITOR, SLAVE MONITOR ON *.* TO lifeboat_undo;
-- Replaces triggers for a moment and keeps their definers, and so can act as any of them.
GRANT SET USER ON *.* TO lifeboat_undo;

-- With a binary log, MariaDB lets these two create triggers and functions only while log_bin_trust_function_creators is ON.
