# Contracts in Chinese and English. The blanks of an unfilled template give no values.
# These rules reject nothing. To build on them, start a file with "extends: contract".

# These labels look like a field's, but introduce something else.
ignore: [
  项目编号, 招标编号, 证件编号, 订单编号, 交货日期, 交付日期, 付款日期, 验收日期, 出生日期, 签订地点, 签约地点, 地址, 住所, 电话, 联系电话,
  法定代表人, 委托代理人, 联系人, 统一社会信用代码, 甲方代表, 乙方代表, 甲方地址, 乙方地址, 原合同编号, 原合同金额, 原合同总价, 原合同价款, 原合同总金额,
  Delivery date, Payment date, Due date, Date of birth, Address, Name, Title, Signature, By]

fields:
  contract_number:
    type: identifier
    find:
      - labels: [合同编号, 合同号, 协议编号, 协议号, 合同编码]
        look: right
        pattern: &official_number '^([A-Za-z0-9-]{0,12}[〔\[(【]\p{Han}{1,4}[〕\])】]字?第?\d+号|\p{Han}{0,12}(?:[〔\[(【]\d{4}[〕\])】])?\p{Han}{0,6} ?[A-Za-z0-9][A-Za-z0-9/.()-]*\d[A-Za-z0-9/-]* ?号?|\p{Han}{0,12}[〔\[(【]\d{4}[〕\])】]\p{Han}{0,6} ?\d+ ?号?)_*(?:$|[\s)。,;])'
      - labels: [
          Contract number, Contract no, 'Contract #', Contract ID, Contract reference, Contract ref,
          Agreement number, Agreement no, 'Agreement #', Agreement ID, Agreement reference]
      - labels: [编号]
        look: right
        pattern: *official_number
        top: 12
      - labels: [No, Ref, Ref no, Reference, Reference no]
        look: right
        top: 4

  title:
    type: text
    find:
      - labels: [合同名称, 协议名称, Contract title, Contract name, Agreement title]
        look: right
      - pattern: '^《?([^,。:;、《]{0,40}(?:合 *同|协 *议|契 *约|合 *约)(?: *书)?)》?(?: ?\([^)]*\))?$'
        top: 12
      - pattern: '^((?:[A-Z][^\s\d.]*|(?:[A-Z]\.)+) (?:[A-Z\d(&][^\s:;.]* |N[Oo]\. |and |of |for |the |to |on |- ){0,12}(?:Agreement|AGREEMENT|Contract|CONTRACT|Lease|LEASE))$'
        top: 12
      - pattern: '^((?:Agreement|AGREEMENT|Contract|CONTRACT) (?:for|FOR|of|OF) [^.,:;]{3,60})$'
        top: 12
      - labels: [This]
        look: after
        pattern: '^ ((?:[A-Z\d]\S* |and |of |the |to ){1,12}(?:Agreement|AGREEMENT|Contract|CONTRACT))(?: ?\(|,| is )'
        top: 40
      - pattern: '^(?:Agreement|AGREEMENT|Contract|CONTRACT)$'
        top: 6

  party_a:
    type: text
    find:
      - labels: [甲方, 甲方名称, 甲方单位, Party A]
        look: right
      - pattern: '^甲方 ?\(\p{Han}{2,6}\) ?(?:名称|姓名) ?: ?([^:\s]{2,60})(?:$|\s)'
      - pattern: '^[\p{Han} ]{2,8}\((?:以下)?(?:简称|称)?[ :"“]*甲方["”]?\) ?: ?([^:]{2,60})$'
      - pattern: '(?:^(?:\p{Han}{2,8} ?: ?)?|协议由|合同由)([^:,。"“乙由]{2,60}?)[ _]*\((?:以下)?(?:简称|称)?[为 :"“]*甲方["”]?\)(?:[^:]|$)'
      - labels: [between] # a name, which is then given a short one
        look: after
        pattern: '^[ :_]*(?:\(?[1aA][.)] ?)?([A-Z\d][^,(;:]{1,80}?(?:, (?i:Inc|LLC|L\.L\.C|Ltd|LLP|L\.P|LP|N\.A)\b\.?)?)(?:(?:,| an? [A-Z]| and its | of \d| with | having | whose | located | incorporated )[^;]{0,300}?)? ?(?:\((?:the |here|["“''])|, hereinafter)'
        top: 40
      - labels: [between] # two companies
        look: after
        pattern: '^[ :]*([A-Z\d][^(;:]{1,80}?\b(?i:Inc|LLC|Ltd|Limited|LLP|PLC|Corp|Corporation|GmbH)\b\.?),? (?:and|AND) '
        top: 40
      - labels: [买方, 买受人, 需方, 采购人, 采购方, 委托方, 委托人, 发包人, 发包方, 出租方, 出租人, 用人单位, 出借人, 贷款人,
          Buyer, The Buyer, Purchaser, Client, Customer, Landlord, Lessor, Employer, Lender]
        look: right
        pattern: &name '^\pL[^\t:]+(?:\t|$)'
        top: 40

  party_b:
    type: text
    find:
      - labels: [乙方, 乙方名称, 乙方单位, Party B]
        look: right
      - pattern: '^乙方 ?\(\p{Han}{2,6}\) ?(?:名称|姓名) ?: ?([^:\s]{2,60})(?:$|\s)'
      - pattern: '^[\p{Han} ]{2,8}\((?:以下)?(?:简称|称)?[ :"“]*乙方["”]?\) ?: ?([^:]{2,60})$'
      - pattern: '(?:^(?:\p{Han}{2,8} ?: ?)?|\)[与和])([^:,。"“甲]{2,60}?)[ _]*\((?:以下)?(?:简称|称)?[为 :"“]*乙方["”]?\)(?:[^:]|$)'
      - labels: [between]
        look: after
        pattern: '^.{1,400}?["”'']\)[^"“]{0,200}?[ ,;](?:and|AND|And):? (?:\(?[2bB][.)] ?)?([A-Z\[_{][^,(;:\d]{1,80}?(?:, (?i:Inc|LLC|L\.L\.C|Ltd|LLP|L\.P|LP|N\.A)\b\.?)?)(?:,| ?\(| an? [A-Z]| of \d| with | having | whose | located | incorporated )'
        top: 40
      - labels: [between]
        look: after
        pattern: '^[^(;]{1,200}? (?:and|AND) ([A-Z\d][^(;:]{1,80}?\b(?i:Inc|LLC|Ltd|Limited|LLP|PLC|Corp|Corporation|GmbH)\b\.?)'
        top: 40
      - labels: [卖方, 出卖人, 供方, 供应商, 供货方, 受托方, 受托人, 承包人, 承包方, 承租方, 承租人, 劳动者, 借款人,
          Seller, The Seller, Supplier, Vendor, Contractor, Tenant, Lessee, Employee, Borrower]
        look: right
        pattern: *name
        top: 40

  signing_date:
    type: date
    find:
      - labels: [签订日期, 签订时间, 签署日期, 签署时间, 签约日期, 签约时间, 签字日期, 合同日期, Signing date, Date of signing, Date of signature,
          Date signed, Signed on, Execution date, Agreement date, Contract date, Date of agreement]
      - labels: [本合同, 本协议]
        look: after
        pattern: '^[^。]{0,40}?于([^。,]{8,30}?)(?:在[^。,]{1,30})?(?:签订|签署|订立)'
      - labels: [entered, made, dated, executed, signed]
        look: after
        pattern: &dated '^(?i)(?: and| entered| into| effective| as| of| on| this| the)* (\w.{5,30})'
        top: 40
      - labels: [executed this, signed this]
        look: after
        pattern: *dated
      - labels: [日期, Date, Dated]
        look: right
        pick: last
      - pattern: '^([\d〇零一二三四五六七八九十 ]{4,9}年.{2,16}日)$'
        pick: last

  start_date:
    type: date
    find:
      - labels: [开始日期, 起始日期, 生效日期, 合同生效日期, 开工日期, Start date, Commencement date]
      - labels: &term [有效期, 合同期, 协议期, 服务期, 租赁期, 租期, 履行期, 合作期, 委托期, 借款期, 固定期限, 期限, 工期]
        look: after
        pattern: '^[^。;]{0,30}?([\d〇零一二【][^。;至到年]{3,9}年[^。;至到]{3,20}?[日号])[^。;]{0,6}?[起至到~—-]'
      - labels: &english_term [Term, Period]
        look: right
        pattern: '^(?:from )?(\w.{5,20}?) (?:to|through|until|-|–) '
      - labels: [commence on, commences on, commencing on, commencing, begin on, begins on, beginning on, start on, starts on, starting on]
        look: after
        pattern: &next_date '^ (?:the )?(\w.{5,26})'
        pick: only
      - labels: [Effective date]
      - labels: [Effective date, Commencement date, Start date]
        look: before
        pattern: '(.{6,40})\((?:the )?["“'']?$'
      - labels: [effective as of, effective on, effective from, with effect from]
        look: after
        pattern: *next_date
        top: 40
      - labels: [本合同, 本协议]
        look: after
        pattern: '^[自从于]([^。,]{8,24}?)起?(?:正式)?生效'

  end_date:
    type: date
    find:
      - labels: [结束日期, 终止日期, 截止日期, 到期日期, 到期日, 竣工日期, End date, Expiry date, Expiration date, Termination date]
      - labels: *term
        look: after
        pattern: '^[^。;]{0,60}?(?:[至到~—]|日 ?-)([^。;]{8,24})'
      - labels: [本合同, 本协议]
        look: after
        pattern: '^[自从于][^。;]{8,40}?[至到]([^。;]{8,24})'
      - labels: *english_term
        look: right
        pattern: ' (?:to|through|until|-|–) (\w.{5,26})'
      - labels: [expire on, expires on, expiring on, end on, ends on, ending on, terminate on, terminates on, terminating on,
          continue until, continues until, continuing until, continue through, in effect until, in force until, valid until]
        look: after
        pattern: *next_date
        pick: only
      - labels: [End date, Expiry date, Expiration date, Termination date]
        look: before
        pattern: '(.{6,40})\((?:the )?["“'']?$'

  amount:
    type: amount
    find:
      - labels: &price [
          合同总金额, 合同金额, 合同总价, 合同总价款, 合同价款, 合同总额, 合同价格, 签约合同价, 协议金额, 总金额, 总价款, 总价, 总费用, 费用总额, 借款金额,
          服务费总额, 租金总额, 货款总额, 报酬总额,
          Contract amount, Contract price, Contract value, Contract sum, Total contract price, Total contract value, Total contract amount,
          Total price, Total fee, Total fees, Total amount, Purchase price]
        look: after
        pattern: '^(?:[^。;.\d的]{0,24}?)((?:人民币|[¥$€£]|USD|EUR|GBP|RMB|CNY)[ :_(【]*(?:[大小]写[ ):_【]*)?[¥$]? ?[\d壹贰叁肆伍陆柒捌玖拾一二两三四五六七八九十][^。;]*|[\d壹贰叁肆伍陆柒捌玖拾][\d,. _零壹贰叁肆伍陆柒捌玖拾佰仟万亿]*(?:美|欧)?[元圆][^。;]*)'
      - labels: *price
        pattern: '^\d[\d,. ]{3}.*'
      - labels: *price
        look: after
        pattern: '^[^.;\d$€£]{0,140}?((?:US)?[$€£] ?\d[^;]*|(?:USD|EUR|GBP) ?\d[^;]*|\d[\d,.]* ?(?:USD|EUR|GBP|[Ee]uros|[Dd]ollars))'
      - labels: [价税合计, 合计金额, 合计人民币金额, 合计人民币, 合计, 总计]
        look: right
        pick: last

  currency:
    type: currency
    find:
      - of: amount
      - labels: [币种, 货币, 结算币种, Currency]
        look: right
        top: 40
