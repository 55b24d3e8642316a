-- Further awkward cases for MariaDB. Load it after more.sql.
SET NAMES utf8mb4;
SET time_zone = '+00:00';
USE awkward_more;

-- History whose period columns have names, beside a column that needs a SET clause.
CREATE TABLE named_period (id INT AUTO_INCREMENT PRIMARY KEY, e ENUM('a','b'), since TIMESTAMP(6) GENERATED ALWAYS AS ROW START INVISIBLE,
  till TIMESTAMP(6) GENERATED ALWAYS AS ROW END INVISIBLE, PERIOD FOR SYSTEM_TIME (since, till), UNIQUE KEY (e)) WITH SYSTEM VERSIONING;
CREATE TABLE history_apart (id INT PRIMARY KEY, n INT, unwatched INT WITHOUT SYSTEM VERSIONING) WITH SYSTEM VERSIONING
  PARTITION BY SYSTEM_TIME (PARTITION past HISTORY, PARTITION now CURRENT);
SET timestamp = 1600000000.5;
INSERT INTO named_period (e) VALUES ('a');
INSERT INTO history_apart VALUES (1,1,1);
SET timestamp = 1610000000.25;
UPDATE named_period SET e = 'b';
UPDATE history_apart SET n = 2, unwatched = 2;
SET timestamp = DEFAULT;
-- A sequence that has gone round, and one that has run out.
CREATE SEQUENCE cycled START WITH 3 MINVALUE 1 MAXVALUE 3 INCREMENT BY -1 NOCACHE CYCLE;
DO NEXTVAL(cycled), NEXTVAL(cycled), NEXTVAL(cycled), NEXTVAL(cycled);
CREATE SEQUENCE spent MAXVALUE 2 NOCACHE;
DO NEXTVAL(spent), NEXTVAL(spent);
