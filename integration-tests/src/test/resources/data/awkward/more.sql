-- Further awkward cases, of the kinds in common.sql. Loads on MySQL 8 and MariaDB 10.11.
SET NAMES utf8mb4 COLLATE utf8mb4_general_ci;
SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO';
DROP DATABASE IF EXISTS awkward_more;
CREATE DATABASE awkward_more CHARACTER SET latin1;
USE awkward_more;

-- Created under the schema's first collation, which its parameter keeps after the schema's default changes.
CREATE FUNCTION old_default(s VARCHAR(9)) RETURNS INT DETERMINISTIC RETURN LENGTH(s);
ALTER DATABASE awkward_more CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

-- Defaults and members that SHOW CREATE TABLE prints rounded or as '?'.
CREATE TABLE blurred (id INT PRIMARY KEY, f FLOAT DEFAULT 1.2345678, g FLOAT NOT NULL DEFAULT -16777215, h FLOAT DEFAULT 3.4028234e38,
  m FLOAT(20,10) DEFAULT 1.2345678, e ENUM('a😀','b','?','it''s)') DEFAULT 'a😀', s SET('😀','😁') DEFAULT '😁',
  v VARCHAR(9) NOT NULL DEFAULT 'x😀', q VARCHAR(9) DEFAULT 'why?', b VARBINARY(9) DEFAULT X'FF005C27F09F9880', p BINARY(4) DEFAULT X'C3A9',
  sj VARCHAR(5) CHARACTER SET sjis DEFAULT X'815FF040', l VARCHAR(5) CHARACTER SET latin1 DEFAULT X'E981',
  u VARCHAR(5) CHARACTER SET utf16 DEFAULT 'é😀', eb ENUM(X'FF','a') CHARACTER SET binary DEFAULT X'FF',
  eu ENUM('😀','x') CHARACTER SET utf32, `two
  lines` FLOAT DEFAULT 0.33333334 COMMENT 'DEFAULT ''?''');
INSERT INTO blurred (id) VALUES (1);
INSERT INTO blurred (id, e, s, eu) VALUES (2,3,3,1);
-- The same with no row to read a default from.
CREATE TABLE blurred_empty (id INT PRIMARY KEY, f FLOAT DEFAULT 1.2345678, g FLOAT NOT NULL DEFAULT -16777215,
  e ENUM('a😀','b') DEFAULT 'a😀', s SET('😀','😁') DEFAULT '😁', v VARCHAR(9) NOT NULL DEFAULT 'x😀', b VARBINARY(9) DEFAULT X'FF005C27F09F9880',
  sj VARCHAR(5) CHARACTER SET sjis DEFAULT X'815FF040', u VARCHAR(5) CHARACTER SET utf16 DEFAULT 'é😀');
-- Four-byte characters in expressions and partitions.
CREATE TABLE expressions (v VARCHAR(9) NOT NULL, g VARCHAR(20) AS (CONCAT(v,'é😀')) STORED, d VARCHAR(20) DEFAULT (CONCAT('é😀','x')),
  CONSTRAINT not_grinning CHECK (v <> '😁é')) PARTITION BY LIST COLUMNS (v) (PARTITION p0 VALUES IN ('😀','é'), PARTITION p1 VALUES IN ('a'));
INSERT INTO expressions (v) VALUES ('😀'),('a');
-- No column to store, and still three rows.
CREATE TABLE only_generated (g INT AS (7) VIRTUAL);
INSERT INTO only_generated VALUES (),(),();
-- A SET that uses its 64th bit.
CREATE TABLE set_64 (id INT PRIMARY KEY, s SET('0','1','2','3','4','5','6','7','8','9','10','11','12','13','14','15','16','17','18','19','20','21',
  '22','23','24','25','26','27','28','29','30','31','32','33','34','35','36','37','38','39','40','41','42','43','44','45','46','47','48','49',
  '50','51','52','53','54','55','56','57','58','59','60','61','62','63'));
INSERT INTO set_64 VALUES (1,'63'),(2,'0,63'),(3,'53,62');
-- Numbers with a display width or scale of their own.
CREATE TABLE scaled (id INT PRIMARY KEY, f FLOAT(7,2), d DOUBLE(16,4), z DECIMAL(8,2) ZEROFILL, fz FLOAT ZEROFILL, wide FLOAT(30,20), big DOUBLE(60,10));
INSERT INTO scaled VALUES (1,12345.67,123456789012.3456,1.5,0.1,0.1,1e40),(2,-0.01,-0.0001,0,16777215,1.2345678e-10,-1.2345678901234567e25);
-- More multi-byte character sets whose bytes include a backslash, tab or NUL.
CREATE TABLE more_charsets (id INT PRIMARY KEY, a VARCHAR(9) CHARACTER SET gbk, b VARCHAR(9) CHARACTER SET big5, c TEXT CHARACTER SET cp932,
  d CHAR(4) CHARACTER SET ucs2, e VARCHAR(9) CHARACTER SET utf32, f TINYTEXT CHARACTER SET utf16le, e2 ENUM('x','y'));
INSERT INTO more_charsets VALUES (1,_gbk X'815C815C',_big5 X'B35C',_cp932 X'955C',_ucs2 X'0009000A',_utf32 X'0000005C0001F600',_utf16le X'5C004E00','y');
-- Engines without transactions, and one without rows of its own.
CREATE TABLE engine_csv (a INT NOT NULL, s VARCHAR(9) NOT NULL) ENGINE = CSV;
INSERT INTO engine_csv VALUES (1,'a,"b"'),(2,'');
CREATE TABLE merged_part (a INT) ENGINE = MyISAM;
INSERT INTO merged_part VALUES (1),(2);
CREATE TABLE merged (a INT) ENGINE = MERGE UNION = (merged_part) INSERT_METHOD = LAST;
-- Names with what a pattern, a format or a statement would trip over.
CREATE TABLE `100%s ?'"\\ *` (`%s` FLOAT DEFAULT 1.2345678, `$1\\` ENUM('1'), `?` INT, `@f0` INT, PRIMARY KEY (`?`));
INSERT INTO `100%s ?'"\\ *` VALUES (0.1,1,2,3);
CREATE TABLE `new
line` (id INT PRIMARY KEY);
INSERT INTO `new
line` VALUES (1);

CREATE TABLE watched (n INT);
CREATE TRIGGER third BEFORE UPDATE ON watched FOR EACH ROW SET NEW.n = NEW.n * 3;
CREATE TRIGGER awkward_more.first_one BEFORE UPDATE ON awkward_more.watched FOR EACH ROW PRECEDES third SET NEW.n = NEW.n + 1;
CREATE TRIGGER between_them BEFORE UPDATE ON watched FOR EACH ROW FOLLOWS first_one SET NEW.n = NEW.n - 5;
CREATE VIEW literals AS SELECT '😀é' AS a, _latin1 X'E9' AS b, 'back\\slash' AS c, 1.5e0 AS d;
SET sql_mode = 'NO_BACKSLASH_ESCAPES';
CREATE FUNCTION backslash() RETURNS VARCHAR(9) DETERMINISTIC RETURN 'a\n';
SET sql_mode = '';

-- Code from a latin1 client. SHOW CREATE prints its body in latin1, but names and comments around it in UTF-8.
SET NAMES latin1;
CREATE PROCEDURE `procédure`(`é` ENUM('é')) COMMENT 'é' SELECT 'é';
CREATE FUNCTION `fonctión`() RETURNS ENUM('é','ü') CHARACTER SET latin1 DETERMINISTIC COMMENT 'ü' RETURN 'ü';
CREATE VIEW `vué` AS SELECT 'é' AS `colonné`;
CREATE TRIGGER `déclencheur` AFTER INSERT ON watched FOR EACH ROW SET @seen = 'é';
CREATE EVENT `événement` ON SCHEDULE EVERY '1:30' HOUR_MINUTE STARTS '2037-01-01 00:00:00' DISABLE COMMENT 'é' DO SET @seen = 'é';
