-- Definitions that SHOW CREATE prints wrongly. Loads on MySQL 8 and MariaDB 10.11.
SET NAMES utf8mb4 COLLATE utf8mb4_general_ci;
CREATE DATABASE misprinted CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
USE misprinted;
CREATE TABLE compressed_default (c VARCHAR(9) /*M! COMPRESSED */ DEFAULT '😀');
INSERT INTO compressed_default VALUES ('x');
-- Return types and comments are printed with backslash escapes, which this mode does not read.
SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES';
CREATE FUNCTION "it's"() RETURNS ENUM('a\b') DETERMINISTIC COMMENT 'c:\new' RETURN 'a\b';
CREATE PROCEDURE p(e ENUM('a\\b')) COMMENT 'two
lines, it''s \n' SELECT 'a\\n';
CREATE EVENT e ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DISABLE COMMENT 'a\b''c' DO SELECT 'a\\b';
