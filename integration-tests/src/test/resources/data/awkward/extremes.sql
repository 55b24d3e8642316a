-- What a server holds at the ends of each type's range, some of which it would not accept again. Loads on MySQL 8 and MariaDB 10.11.
SET NAMES utf8mb4, time_zone = '+00:00';
CREATE DATABASE extremes CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
USE extremes;

-- Strict mode takes a FLOAT's highest value, and stores one that is higher.
SET sql_mode = 'STRICT_ALL_TABLES';
CREATE TABLE float_limit (id INT PRIMARY KEY, f FLOAT(10,2), u FLOAT(9,0) UNSIGNED, d DOUBLE(20,2), z DOUBLE(18,0) ZEROFILL);
INSERT INTO float_limit VALUES (1, 12.5, 0, 1.25, 1), (2, 99999999.99, 999999999, 999999999999999999.99, 999999999999999999),
    (3, -99999999.99, NULL, -999999999999999999.99, NULL);
CREATE TABLE float_default (id INT PRIMARY KEY, f FLOAT(10,2) DEFAULT 99999999.99, n FLOAT(10,2) NOT NULL DEFAULT -99999999.99,
    d DOUBLE(20,2) DEFAULT 999999999999999999.99);
INSERT INTO float_default (id) VALUES (1);
CREATE TABLE float_scale (id INT PRIMARY KEY, f FLOAT(40,30), d DOUBLE(40,30), e DOUBLE(25,17), g DOUBLE(255,30), h DOUBLE(16,15));
INSERT INTO float_scale WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
    SELECT i, SIN(i) / i, SIN(i) / POW(1.2, i), SIN(i) * 3, SIN(i) * POW(5, i), SIN(i) * 9 FROM n;

SET sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO';
CREATE TABLE floats (id INT PRIMARY KEY, f FLOAT, u FLOAT UNSIGNED, d DOUBLE, m FLOAT(5,5), w FLOAT(255,0));
INSERT INTO floats VALUES (1, 1e300, 1e300, 1.7976931348623157e308, 9, 1e300), (2, -1e300, -1, -1.7976931348623157e308, -9, -1e300),
    (3, 1e-45, 1e-45, 5e-324, 1e-9, 0.4), (4, -0e0, -0e0, -0e0, -1e-9, -0.4);
CREATE TABLE integers (id INT PRIMARY KEY, t TINYINT, m MEDIUMINT UNSIGNED, b BIGINT, u BIGINT UNSIGNED, d DECIMAL(65,30), z DECIMAL(4,4) ZEROFILL,
    y YEAR, one BIT(1), wide BIT(64));
INSERT INTO integers VALUES (1, 1e99, 1e99, 1e99, 1e99, 1e60, 9, 2155, 2, ~0), (2, -1e99, -1e99, -1e99, -1e99, -1e60, -9, 1, 0, 0),
    (3, '', '', '', '', -1e-40, '', 9999, '', '');
CREATE TABLE counter (id TINYINT AUTO_INCREMENT PRIMARY KEY);
INSERT INTO counter VALUES (-128), (0), (127);
CREATE TABLE wide_counter (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY);
INSERT INTO wide_counter VALUES (0), (18446744073709551614);
CREATE TABLE times (id INT PRIMARY KEY, d DATE, dt DATETIME(6), t TIME(6), ts TIMESTAMP(6) NULL, kept TIMESTAMP NOT NULL DEFAULT 0);
INSERT INTO times (id, d, dt, t, ts) VALUES (1, '9999-12-31', '9999-12-31 23:59:59.999999', '9999:00:00', '2038-01-19 03:14:07.999999'),
    (2, '0000-00-00', '0000-00-00 00:00:00.000001', '-9999:00:00', '1970-01-01 00:00:00.000001'),
    (3, '0000-02-31', '0000-01-00 23:59:59', '-00:00:00.000001', '1970-01-01 00:00:01'),
    (4, '0001-00-31', '0099-02-30 12:00:00', 'x', '9999-01-01');
CREATE TABLE texts (id INT PRIMARY KEY, a VARCHAR(4) CHARSET ascii, u VARCHAR(4) CHARSET utf8mb3, w VARCHAR(4) CHARSET ucs2, c CHAR(255),
    tiny TINYTEXT, l VARCHAR(4) CHARSET cp1250, s VARCHAR(4) CHARSET sjis, none CHAR(0), b BINARY(0));
INSERT INTO texts VALUES (1, X'80FF', X'EDA080', X'D800', REPEAT('😀', 300), REPEAT('😀', 300), X'8190', X'81AD', 'x', 'x'),
    (2, _ascii X'7F00', X'EFBFBF', X'FFFF', ' ', REPEAT(' ', 300), X'FF', X'FCFC', '', '');
CREATE TABLE members (id INT PRIMARY KEY, e ENUM('a','') NOT NULL, s SET('a','b') NOT NULL);
INSERT INTO members VALUES (1, 'x', 'x'), (2, '', 255), (3, 0, 0);
CREATE TABLE shapes (id INT PRIMARY KEY, g GEOMETRY);
INSERT INTO shapes VALUES (1, POINT(1.7976931348623157e308, 5e-324)), (2, ST_GeomFromText('GEOMETRYCOLLECTION EMPTY'));

-- A column that is added fills the rows with a value that no INSERT could give.
CREATE TABLE added (id INT PRIMARY KEY);
INSERT INTO added VALUES (1), (2);
ALTER TABLE added ADD j JSON NOT NULL, ADD d DATE NOT NULL, ADD e ENUM('a') NOT NULL;
CREATE TABLE blank_shapes (id INT AUTO_INCREMENT PRIMARY KEY, note TEXT);
INSERT INTO blank_shapes VALUES (0, 'a'), (2, NULL);
/*M! ALTER TABLE blank_shapes ADD p POINT NOT NULL, ADD g GEOMETRY NOT NULL */;
/*M! INSERT INTO blank_shapes VALUES (3, 'c', POINT(1, 2), POINT(3, 4)) */;
/*M! UPDATE blank_shapes SET g = POINT(5, 6) WHERE id = 2 */;
/*M! CREATE TABLE addresses (id INT PRIMARY KEY, u UUID, a INET6, b INET4) */;
/*M! INSERT INTO addresses VALUES (1, 'ffffffff-ffff-ffff-ffff-ffffffffffff', '::', '255.255.255.255'), (2, 0x00000000000000000000000000000000, '::ffff:1.2.3.4', '0.0.0.0') */;
