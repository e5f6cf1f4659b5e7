need_packages php-cli php-xdebug phpunit
