/*
 Navicat Premium Data Transfer

 Source Server         : it's local
 File Encoding         : 65001
*/

SET NAMES utf8mb4;
SET FOREIGN_KEY_CHECKS = 0;

-- ----------------------------
-- Table structure for nav_place
-- ----------------------------
DROP TABLE IF EXISTS `nav_place`;
CREATE TABLE `nav_place`  (
  `id` int NOT NULL AUTO_INCREMENT,
  `name` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci NULL DEFAULT NULL COMMENT '名',
  `spot` point NULL,
  `seen` timestamp NULL DEFAULT '2020-01-01 12:00:00',
  PRIMARY KEY (`id`) USING BTREE
) ENGINE = InnoDB AUTO_INCREMENT = 3 CHARACTER SET = utf8mb4 COLLATE = utf8mb4_general_ci ROW_FORMAT = Dynamic;

BEGIN;
INSERT INTO `nav_place` VALUES (1, '北京', ST_GeomFromText('POINT(1 2)'), '2020-05-05 05:05:05');
INSERT INTO `nav_place` VALUES (2, NULL, NULL, NULL);
COMMIT;

DROP FUNCTION IF EXISTS `nav_one`;
delimiter ;;
CREATE FUNCTION `nav_one`()
 RETURNS int
  DETERMINISTIC
BEGIN
  RETURN 1;
END
;;
delimiter ;

SET FOREIGN_KEY_CHECKS = 1;
