-- Benchmark database, the same rows on every run, for MySQL 8+ and MariaDB.
-- One huge table whose key is a random UUID, and 2,000 small tables.
-- Usage: mysql --init-command='SET @scale=1' < events.sql   (scale 1 = 2 million rows in the huge table)
SET @events = ROUND(2000000 * COALESCE(@scale, 1));
DROP DATABASE IF EXISTS events;
CREATE DATABASE events CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
USE events;

CREATE TABLE digit (d INT PRIMARY KEY);
INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE TABLE thousand (n INT PRIMARY KEY) SELECT a.d * 100 + b.d * 10 + c.d AS n FROM digit a, digit b, digit c;
CREATE TABLE thousands (n INT PRIMARY KEY)
  SELECT a.n * 1000 + b.n AS n FROM thousand a, thousand b WHERE (a.n * 1000 + b.n) * 1000 < @events;

CREATE TABLE event (
  id CHAR(36) CHARACTER SET ascii PRIMARY KEY, tenant INT NOT NULL, happened DATETIME(3) NOT NULL,
  kind VARCHAR(20) NOT NULL, detail VARCHAR(200) NOT NULL);
INSERT INTO event
SELECT INSERT(INSERT(INSERT(INSERT(MD5(n), 21, 0, '-'), 17, 0, '-'), 13, 0, '-'), 9, 0, '-') AS id, CRC32(n) % 2000,
       TIMESTAMP '2024-01-01 00:00:00' + INTERVAL n * 7919000 MICROSECOND,
       ELT(1 + n % 5, 'login', 'search', 'view', 'purchase', 'logout'),
       CONCAT('{"path": "/items/', CRC32(-n) % 50000, '", "millis": ', n % 977, ', "agent": "browser ', n % 40, '"}')
  FROM (SELECT a.n * 1000 + b.n AS n FROM thousands a, thousand b) numbers ORDER BY id;
ALTER TABLE event ADD KEY (tenant, happened), ADD KEY (happened);

DELIMITER //
CREATE PROCEDURE add_tenants() BEGIN
  DECLARE tenant INT DEFAULT 0;
  WHILE tenant < 2000 DO
    SET @make = CONCAT('CREATE TABLE tenant_', tenant,
      ' (id INT PRIMARY KEY AUTO_INCREMENT, name VARCHAR(40) NOT NULL, KEY (name))',
      ' SELECT n + 1 AS id, MD5(n + ', tenant, ') AS name FROM thousand WHERE n < 50');
    PREPARE make FROM @make;
    EXECUTE make;
    SET tenant = tenant + 1;
  END WHILE;
END//
DELIMITER ;
CALL add_tenants();

DROP PROCEDURE add_tenants;
DROP TABLE digit, thousand, thousands;
ANALYZE TABLE event;
