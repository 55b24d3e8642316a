-- What the source held at each backup.
CREATE DATABASE frozen CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci;
USE frozen;
SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES';

CREATE TABLE kinds (
    id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
    price DECIMAL(12, 4), ratio FLOAT, wide DOUBLE, flags BIT(10),
    day DATE, moment TIMESTAMP(6) NULL, span TIME(3), vintage YEAR,
    size ENUM('s', 'm', 'l'), tags SET('a', 'b', 'c'),
    note TEXT, western VARCHAR(20) CHARACTER SET latin1, raw VARBINARY(20), document JSON,
    place POINT SRID 4326,
    doubled DECIMAL(13, 4) AS (price * 2) STORED,
    hidden INT DEFAULT 5 INVISIBLE,
    KEY by_day (day DESC), KEY by_length ((LENGTH(note))), CONSTRAINT cheap CHECK (price < 100)
);
INSERT INTO kinds VALUES
    (1, -12.3456, 0.1, 1e-300, b'1000000001', '0000-00-00', '2026-01-31 02:00:00.000001', '-838:59:59', 1999, 'm', 'a,c',
     'tab\t line\n slash\\ nul\0 🛟', 'Zoë', x'00090a5cff', '{"a": [1, null]}', ST_GeomFromText('POINT(1.5 -2)', 4326), DEFAULT);
INSERT INTO kinds (id, note, hidden) VALUES (2, '\\N', 6), (3, '', NULL), (4, NULL, 8);

CREATE TABLE parts (id INT PRIMARY KEY, kind BIGINT UNSIGNED, digest CHAR(32), FOREIGN KEY (kind) REFERENCES kinds (id));
INSERT INTO parts
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 200)
    SELECT n, 1 + n % 4, MD5(n) FROM numbers;
CREATE TABLE keyless (n INT);
CREATE VIEW priced AS SELECT id, price FROM kinds WHERE price IS NOT NULL;
CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN n * 2;
CREATE PROCEDURE tally() SELECT COUNT(*) FROM parts;
CREATE TRIGGER doubling BEFORE INSERT ON keyless FOR EACH ROW SET NEW.n = NEW.n * 2;
CREATE EVENT sweep ON SCHEDULE EVERY 1 DAY STARTS '2026-01-01 00:00:00' DISABLE DO DELETE FROM keyless;
