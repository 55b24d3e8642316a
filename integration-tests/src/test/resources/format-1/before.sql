-- What the source held at the logical and the full physical backup. This file is also the content of the stream.
CREATE DATABASE frozen CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
USE frozen;
SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES';

CREATE TABLE kinds (
    id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
    price DECIMAL(12, 4), ratio FLOAT, wide DOUBLE, flags BIT(10),
    day DATE, moment TIMESTAMP(6) NULL, span TIME(3), vintage YEAR,
    size ENUM('s', 'm', 'l'), tags SET('a', 'b', 'c'),
    note TEXT, western VARCHAR(20) CHARACTER SET latin1, raw VARBINARY(20), document JSON,
    place POINT, uuid UUID, address INET6,
    doubled DECIMAL(13, 4) AS (price * 2) STORED,
    KEY by_day (day)
);
INSERT INTO kinds VALUES
    (1, -12.3456, 0.1, 1e-300, b'1000000001', '0000-00-00', '2026-01-31 02:00:00.000001', '-838:59:59', 1999, 'm', 'a,c',
     'tab\t line\n slash\\ nul\0 🛟', 'Zoë', x'00090a5cff', '{"a": [1, null]}', POINT(1.5, -2),
     '123e4567-e89b-12d3-a456-426614174000', '2001:db8::1', DEFAULT);
INSERT INTO kinds (id, note) VALUES (2, '\\N'), (3, ''), (4, NULL);

CREATE TABLE parts (id INT PRIMARY KEY, kind BIGINT UNSIGNED, digest CHAR(32), FOREIGN KEY (kind) REFERENCES kinds (id));
INSERT INTO parts SELECT seq, 1 + seq % 4, MD5(seq) FROM seq_1_to_200;
CREATE TABLE keyless (n INT);
CREATE SEQUENCE tickets START WITH 100;
CREATE VIEW priced AS SELECT id, price FROM kinds WHERE price IS NOT NULL;
CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN n * 2;
CREATE PROCEDURE tally() SELECT COUNT(*) FROM parts;
CREATE TRIGGER doubling BEFORE INSERT ON keyless FOR EACH ROW SET NEW.n = NEW.n * 2;
CREATE EVENT sweep ON SCHEDULE EVERY 1 DAY STARTS '2026-01-01 00:00:00' DISABLE DO DELETE FROM keyless;
